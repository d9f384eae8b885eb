version: 2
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
    uses: hide2 mask2 painted2
    checks:
      - that: hidden_words = 1
        hint:
          en: "Words hidden in the second panel: {hidden_words}. Hide exactly one."
          zh: 第二栏现在隐藏了 {hidden_words} 个词，应当恰好隐藏一个。
      - that: other_cuts = no
        hint:
          en: Other cells are masked too. Start the step again, and use only the words' buttons.
          zh: 还有别的格子也被遮住了。请重做这一步，只用词的按钮。
      - that: unpooled = yes
        hint: {en: Tick “Hide from the pooling too” again., zh: 请重新勾选“也从池化中去掉”。}
      - that: hidden_rank <= 2
        hint:
          en: “{hidden}” gets little attention. The strongest columns are {top_words}, in that order.
          zh: “{hidden}”得到的注意力不多。颜色最浓的几列依次是 {top_words}。
      - that: change < 5
        hint:
          en: “{hidden}” does matter, by {change}. Bring it back and try the other one.
          zh: “{hidden}”确实重要，预测变化了 {change}。把它恢复，再试另一个。
    answer:
      en: “{hidden}” is number {hidden_rank} in this map, yet hiding it moves the prediction by only {change}. This map shows one head of many, and other heads may look elsewhere. Nor does a map show the values that are passed on.
      zh: “{hidden}”在这张图里得到的注意力排第 {hidden_rank}，隐藏它，预测却只变化了 {change}。这张图只是众多注意力头中的一个，别的头可能看向别处；图上也看不出传递的值。

  - page: classify
    settings:
      text: *sentence
      model: transformer-classifier
    text:
      en: |
        That was one head. This page averages all the heads of the last layer, so attention may rank the same words differently here, and do better or worse.
        The test is fairer too. It ranks all the words in several ways, attention among them. It then deletes words in each order, and watches how soon the prediction falls.
        A good ranking must at least beat deleting words at random.
      zh: |
        上一步看的只是一个头。这一页用的是最后一层所有头的平均，所以同一句话，注意力的排序可能不同，结论也可能不同。
        这里的检验也更公平：先用包括注意力在内的几种方法给所有词排序，再按各自的顺序删词，看预测下降得有多快。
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
    uses: explain class
    checks:
      - that: explained = yes
        hint: {en: "The button is in the card “Why this label?”. It takes sentences, not long texts.", zh: 按钮在“为什么是这个类别？”卡片里。它只处理句子，不处理长文。}
    answer:
      en: The last layer's average attention puts “{attended_word}” first. Leave-one-out puts “{needed_word}” first. The blue line in the card says how that average did. One map can mislead where another is right, so take a map as a guess about the model, and test it. Now try a sentence of your own.
      zh: 按最后一层的平均注意力，排第一的是“{attended_word}”；按逐词删除，排第一的是“{needed_word}”。卡片里的蓝色提示给出了这个平均注意力的表现。同一句话，一张图会误导人，另一张却可能是对的。所以注意力图只是关于模型的猜想，要经过检验才可信。现在换一句你自己的话试试吧。
