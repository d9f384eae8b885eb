version: 1
title: {en: "Does attention explain?", zh: 注意力能当作解释吗？}
steps:
  - page: compare
    settings:
      text: &sentence {en: "The music is beautiful, but the story is boring.", zh: 音乐很美，但是故事很无聊。}
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
      unpool2: 1
    text:
      en: |
        It is tempting to read a map as the model's reasons: it looked there, so that word decided.
        You can test this. If a word decided, then hiding it must change the prediction.
      zh: |
        看到注意力图，很容易把它当成模型的理由：模型看了那个词，所以是那个词决定了结果。
        这个想法可以检验：如果真是那个词起了决定作用，把它隐藏起来，预测就应当改变。
    question:
      ask: {en: "Two words get the most attention here. How many of them does the prediction need?", zh: 图中有两个词得到的注意力最多。其中有几个是预测离不开的？}
      choices:
        - {en: Both, zh: 两个}
        - {en: One, zh: 一个}
        - {en: Neither, zh: 一个也没有}
      right: 2
    task:
      en: In the second panel, hide each of those two words in turn. End with the one hidden that moves the prediction less.
      zh: 在第二栏里轮流隐藏这两个词，最后只隐藏对预测影响较小的那一个。
    where: panel2 words
    checks:
      - that: hidden_words = 1
        hint:
          en: "Words hidden in the second panel: {hidden_words}. Hide exactly one."
          zh: 第二栏现在隐藏了 {hidden_words} 个词，应当恰好隐藏一个。
      - that: hidden_rank <= 2
        hint:
          en: “{hidden}” gets little attention. The strongest columns are {top_words}, in that order.
          zh: “{hidden}”得到的注意力不多。颜色最浓的几列依次是 {top_words}。
      - that: change < 5
        hint:
          en: “{hidden}” does matter, by {change}. Bring it back and try the other one.
          zh: “{hidden}”确实重要，预测变化了 {change}。把它恢复，再试另一个。
    answer:
      en: “{hidden}” is number {hidden_rank} by attention, yet hiding it moves the prediction by only {change}. A map shows one head of many, and says nothing of the values or the residual paths.
      zh: “{hidden}”得到的注意力排第 {hidden_rank}，隐藏它，预测却只变化了 {change}。一张图只是众多注意力头中的一个，也反映不出值和残差连接的作用。

  - page: classify
    settings:
      text: *sentence
      model: transformer-classifier
    text:
      en: |
        A fairer test ranks all the words in several ways, attention among them. It then deletes words in each order, and watches how soon the prediction falls.
        A good ranking must at least beat deleting words at random.
      zh: |
        更公平的办法，是用包括注意力在内的几种方法给所有词排序，再按各自的顺序删词，看预测下降得有多快。
        一种排序要算得上好，至少得胜过随机删词。
    terms: [leave_one_out]
    question:
      ask: {en: "What is the best evidence that a word mattered?", zh: 要证明一个词重要，最有力的证据是什么？}
      choices:
        - {en: It has a large weight, zh: 它的权重很大}
        - {en: The prediction changes without it, zh: 去掉它，预测就变了}
      right: 2
    task:
      en: Go down to “Why this label?” and press “Explain this sentence”.
      zh: 向下找到“为什么是这个类别？”，点击“解释这句话”。
    where: why
    checks:
      - that: explained = yes
        hint: {en: "The button is in the card “Why this label?”. It takes sentences, not long texts.", zh: 按钮在“为什么是这个类别？”卡片里。它只处理句子，不处理长文。}
    answer:
      en: Averaged over the last layer, attention puts “{attended_word}” first. Leave-one-out puts “{needed_word}” first. The blue line in the card says how attention did overall. Take a map as a guess about the model, and test it. Now try a sentence of your own.
      zh: 按最后一层的平均注意力，排第一的是“{attended_word}”；按逐词删除，排第一的是“{needed_word}”。卡片里的蓝色提示给出了注意力的总体表现。注意力图只是关于模型的猜想，要经过检验才可信。现在换一句你自己的话试试吧。
