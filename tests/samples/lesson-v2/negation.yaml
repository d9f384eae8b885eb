version: 2
title: Negation
steps:
  - page: compare
    settings:
      text: The food was not good.
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
      unpool2: yes
    text: One small word turns this sentence around.
    task: In the second panel, hide it.
    where: panel2 words
    uses: hide2
    checks:
      - that: hidden = not
        hint: Hide just the word that turns the praise into a complaint.
    answer: The class went from {first_label} to {label}.
