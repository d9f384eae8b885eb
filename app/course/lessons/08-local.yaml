version: 2
title: {en: Global and local attention, zh: 全局注意力与局部注意力}
steps:
  - page: translate
    settings:
      text: {en: I like tea., zh: 我喜欢茶。}
      view: local
    rewrite: yes
    text:
      en: |
        Global attention weighs every token of the sentence at every step. For a long text, that is a lot of work.
        Local attention weighs only a window around one position, marked ◆. Local-m moves that position one token on at each step, until the sentence ends. Local-p predicts it, and damps the window's edges. So its rows, unlike all others, add up to less than 100%.
      zh: |
        全局注意力每一步都要给原句的所有词元算权重，文本一长，计算量就很大。
        局部注意力只看某个位置（标为 ◆）周围的一个窗口。local-m 每一步把这个位置右移一格，直到句末；local-p 则由模型来预测位置，并压低窗口边缘的权重，所以唯独它的各行之和不到 100%。
    terms: [window]
    question:
      ask: {en: "When will a window hurt most?", zh: 什么情况下，窗口的影响最大？}
      choices:
        - {en: In short sentences, zh: 句子很短时}
        - {en: In long sentences, zh: 句子很长时}
      right: 2
    task:
      en: Write a sentence for which the three translations are not all the same.
      zh: 写一句话，让三份译文不完全相同。
    where: sentence
    uses: text
    checks:
      - that: view = local
        hint: {en: Go back to the view “Global and local”., zh: 请回到“全局与局部”视图。}
      - that: local_differs = yes
        hint:
          en: They still agree. Try a longer sentence that says when and where something happened.
          zh: 三份译文仍然一样。试试长一些的句子，把时间和地点都写进去。
    answer:
      en: You need not read the translations. Words that the global one lacks are highlighted, and words that were dropped are struck out. The hatched cells lie outside the window. If the word that a step needs is there, the decoder cannot look at it.
      zh: 与全局注意力的译文相比，多出来的词标了高亮，少掉的词画了删除线。画斜线的格子在窗口之外；某一步需要的词如果落在那里，解码器就看不到它。

  - page: compare
    settings:
      text: {en: We went to a wonderful concert last night., zh: 我们昨晚听了一场精彩的音乐会。}
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: own & window(0)
    text:
      en: |
        Models for long texts use windows in self-attention too. Each token sees its neighbours up to some distance, the radius.
        In the second panel the radius is 0, so each token sees only itself, and the class is wrong.
      zh: |
        处理长文本的模型，在自注意力里也会使用窗口：每个词元只看一定距离以内的邻居，这个距离叫作半径。
        第二栏的半径是 0，每个词元只能看到自己，分类也就错了。
    question:
      ask: {en: "Can a token learn of a word outside its window?", zh: 一个词元能得知窗口之外的词吗？}
      choices:
        - {en: "No", zh: 不能}
        - {en: "Yes", zh: 能}
      right: 2
    task:
      en: Widen the window until the class is right again, but keep at least half of the cells masked.
      zh: 把窗口调宽，让分类恢复正确，同时至少保留一半的格子被遮住。
    where: panel2 size
    uses: mask2
    checks:
      - that: window = yes
        hint: {en: "This mask is no plain window. Start the step again, and move only the radius.", zh: 这个掩码不是单纯的窗口。请重做这一步，只调节半径。}
      - that: longest_link >= 1
        hint: {en: Each token still sees only itself. Make the window wider., zh: 每个词元仍然只看得到自己，请把窗口调宽一些。}
      - that: cut_share >= 50
        hint: {en: "Only {cut_share} of the cells are masked. Make the window narrower.", zh: "只遮住了 {cut_share} 的格子，请把窗口调窄一些。"}
      - that: flipped = no
        hint: {en: "The class is {label}, where the first panel says {first_label}. Make the window wider.", zh: "现在的结果是“{label}”，第一栏是“{first_label}”。请把窗口调宽一些。"}
    answer:
      en: With {cut_share} of the cells masked, the class is {label}, as in the first panel. Each layer passes information on by the radius, here {longest_link}, so words outside the window still arrive. The probability moved by {change}. This model never trained with a window, so that is not the window's own cost.
      zh: 遮住 {cut_share} 的格子后，结果是“{label}”，与第一栏相同。每过一层，信息就能再传 {longest_link} 个位置，所以窗口之外的词也传得过来。概率变化了 {change}；这个模型训练时没有用过窗口，所以这不能算作窗口本身的代价。
