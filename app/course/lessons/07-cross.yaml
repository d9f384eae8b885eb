version: 2
title: {en: Cross-attention and the decoding loop, zh: 交叉注意力与解码循环}
steps:
  - page: translate
    settings:
      text: {en: She works in a hospital., zh: 她在医院工作。}
      view: loop
      step: 1
    text:
      en: |
        A translator has two halves. The encoder reads your sentence once. The decoder then writes one token, reads it back, and writes the next. That is the decoding loop.
        At every step the decoder looks at your sentence through cross-attention, in the map “Encoder-decoder attention”. Its newest row is outlined. Each row is named by the token just read → the token then written. You need not read Chinese: just watch which of your words has the largest weight in the outlined row.
      zh: |
        翻译器分为两半。编码器把原句读一遍；解码器每次写出一个词元，再把它读回来，接着写下一个，这就是解码循环。
        每一步，解码器都通过交叉注意力去看原句，见“编码器-解码器注意力”那张图，其中最新的一行带有边框。每一行的名字是“刚读入的词元 → 接着写出的词元”。请留意带框的这一行里，哪个词的权重最大。
    terms: [cross_attention]
    question:
      ask: {en: "In what order does the decoder look at the words of your sentence?", zh: 解码器按什么顺序去看原句里的词？}
      choices:
        - {en: Always from left to right, zh: 总是从左到右}
        - {en: In the order in which the translation needs them, zh: 译文需要哪个，就看哪个}
      right: 2
    task:
      en: Step through the translation with “Next”. Stop at a step that looks further left in your sentence than the step before it.
      zh: 点击“下一个”逐步查看。找到注意力往回跳的一步，也就是它看的位置比上一步更靠左，停在那里。
    where: player
    uses: step
    checks:
      - that: view = loop
        hint: {en: Go back to the view “Decoding loop”., zh: 请回到“解码循环”视图。}
      - that: jump < 0
        hint:
          en: This step looks most at “{looks_at}”, and the one before it at “{looked_at}”. That is no jump back from word to word, so go on. English and Chinese put the place in different parts of a sentence.
          zh: 这一步主要看“{looks_at}”，上一步是“{looked_at}”，还不是从一个词跳回另一个词，请继续。汉语和英语里，地点在句中的位置不同。
    answer:
      en: To write “{produced}”, the decoder went back from “{looked_at}” to “{looks_at}”. Nobody gave it a rule for word order. It learned where to look from pairs of sentences.
      zh: 为了写出“{produced}”，解码器从“{looked_at}”跳回了“{looks_at}”。没有人教过它语序规则，该看哪里，是它从成对的句子里学到的。

  - page: compare
    settings:
      text: {en: I like tea., zh: 我喜欢茶。}
      model: transformer-translator
      map: cross
      panels: 2
      mask2: own
    text:
      en: |
        In cross-attention the queries come from the translation, and the keys and values from your sentence. It is the decoder's only way to learn what you wrote.
        Each panel here writes its own translation, shown above its map. In Chinese, 我 is “I”, 喜欢 is “like” and 茶 is “tea”.
      zh: |
        在交叉注意力里，查询来自译文，键和值来自原句。解码器要知道原句说了什么，只有这一条途径。
        这里每一栏都自己翻译一遍，译文显示在图的上方。
    question:
      ask: {en: "If the decoder cannot look at a word, is that word sure to vanish from the translation?", zh: 解码器看不到某个词，这个词就一定会从译文里消失吗？}
      choices:
        - {en: "Yes", zh: 一定会}
        - {en: "No", zh: 不一定}
      right: 2
    task:
      en: Hide words in the second panel until its translation changes.
      zh: 在第二栏里隐藏一些词，直到译文发生变化。
    where: panel2 words
    uses: hide2 mask2 painted2
    checks:
      - that: hidden_words >= 1
        hint: {en: Click a word under the second map., zh: 请点击第二张图下面的词。}
      - that: other_cuts = no
        hint:
          en: Other cells are masked too. Start the step again, and use only the words' buttons.
          zh: 还有别的格子也被遮住了。请重做这一步，只用词的按钮。
      - that: translation_changed = yes
        hint:
          en: The decoder still finds “{hidden}” in the other tokens. Hide a word that carries more meaning, or one more.
          zh: 解码器仍能从其他词元里得知“{hidden}”。请隐藏一个更有实际意义的词，或者再多隐藏一个。
    answer:
      en: “{first_translation}” became “{translation}”. Try other words too. Some come through although they are hidden, because the encoder's self-attention has already mixed them into their neighbours.
      zh: 译文从“{first_translation}”变成了“{translation}”。再试试别的词：有些词即使被隐藏也照样译得出来，因为编码器的自注意力早已把它们混入了其他词元。
