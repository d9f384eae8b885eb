version: 2
title: {en: Cross-attention and the decoding loop, zh: 交叉注意力与解码循环}
steps:
  - page: translate
    settings:
      text: &sentence {en: She works in a hospital., zh: 她在医院工作。}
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
      en: To write “{produced}”, the decoder went back from “{looked_at}” to “{looks_at}”. It has no rule for word order. It learned from pairs of sentences. This map shows it so clearly for a reason that step 3 will give.
      zh: 为了写出“{produced}”，解码器从“{looked_at}”跳回了“{looks_at}”。它没有什么语序规则，这些都是从成对的句子里学到的。这张图为什么这么清楚，第 3 步会讲到。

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

  - page: translate
    settings:
      text: *sentence
      view: loop
      step: 99
    text:
      en: |
        As this step begins, each row of the map “Encoder-decoder attention” peaks on the word that it translates. That is called alignment.
        But the decoder has many such maps. Each of its layers runs several attentions side by side, called heads. You have seen only head 1 of layer 2, and that one had extra teaching: in training, it was also told which words belong together. No other head was.
      zh: |
        这一步开始时，“编码器-解码器注意力”这张图里每一行的最大权重都落在正在翻译的那个词上，这叫作对齐。
        不过，这样的图解码器有很多张：它的每一层都并排做好几次注意力，每一次叫作一个“头”。你看到的一直是第 2 层的第 1 个头，而它开过小灶：训练时，还额外告诉了它哪个词对应哪个词。其他头都没有。
    terms: [head]
    question:
      ask: {en: "The model translates this sentence well. Must all its heads align?", zh: 这句话模型译得不错。它的每个头都一定会对齐吗？}
      choices:
        - {en: "Yes, or it could not translate", zh: 一定，否则就译不出来}
        - {en: "No, a head may look elsewhere", zh: 不一定，有的头会看别处}
      right: 2
    task:
      en: With the menus above that map, find a head that looks elsewhere for most words. The rows that write a full stop or [end] do not count.
      zh: 用那张图上方的菜单换一个头，找出一个写大多数词时都看向别处的头。写句号和 [end] 的行不算。
    where: cross_place
    uses: cross_layer cross_head step
    checks:
      - that: view = loop
        hint: {en: Go back to the view “Decoding loop”., zh: 请回到“解码循环”视图。}
      - that: one_head = yes
        hint: {en: This is the mean of a layer's heads. Choose one head., zh: 现在显示的是整层的平均，请选一个头。}
      - that: taught = no
        hint:
          en: This is still the head that was taught. Choose another one above the map “Encoder-decoder attention”.
          zh: 这仍然是学过对齐的那个头。请在“编码器-解码器注意力”这张图的上方换一个。
      - that: words >= 1
        hint: {en: This translation has no word to compare. Start the step again., zh: 这份译文里没有可以比较的词，请重做这一步。}
      - that: agreement < 50
        hint:
          en: This head peaks where the taught one does for {agreement} of the words. Some heads learn that by themselves. Try another.
          zh: 这个头有 {agreement} 的词与学过对齐的头看向同一处，有些头自己也能学会一些。请再换一个。
    answer:
      en: Head {head} of layer {layer} peaks where the taught one does for {agreement} of the words. Yet the translation is the same, since all heads always work, and the menus only choose which one you see. So a tidy map may be one that was taught, or picked, to be tidy.
      zh: 第 {layer} 层第 {head} 头与学过对齐的头看向同一处的词，占 {agreement}。译文却没有变，因为所有的头始终都在工作，菜单只决定你看哪一个。所以，一张整齐的注意力图，可能是专门教出来的，也可能是特意挑出来的。
