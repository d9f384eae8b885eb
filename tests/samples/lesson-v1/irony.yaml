version: 1
title: Irony
steps:
  - page: overview
    settings:
      text: Oh great, another delay.
    rewrite: yes
    text: |
      People hear the irony at once.
      Does the model?
    terms: [classifier]
    question:
      ask: Which word will get the most attention?
      choices: [great, delay]
      right: 1
    task: Say it plainly, so that the model is more than 80% sure that it is Negative.
    where: sentence
    checks:
      - that: label = negative
        hint: It still says {label}. Look at “{top_word}”.
      - that: probability > 80
        hint: It is only {probability} sure.
    answer:
      en: The model is now {probability} sure.
      zh: 模型现在有 {probability} 的把握。
