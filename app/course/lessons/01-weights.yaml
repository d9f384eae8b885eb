version: 2
title: {en: What an attention weight is, zh: 什么是注意力权重}
steps:
  - page: overview
    settings:
      text: {en: "The music is great, but the story is boring.", zh: 这个蛋糕很漂亮，但是不好吃。}
    rewrite: yes
    text:
      en: |
        This model judges whether a sentence is positive, neutral or negative. A word alone says little, so it lets each token gather information from the others. That is attention.
        Look at the first map, “Encoder self-attention”. Each row belongs to one token, and shows where that token looks. A strongly coloured cell is a large weight. Point at a cell to read its number.
        The model adds [start] and [end] itself. The other maps and the menus come in later lessons.
      zh: |
        这个模型判断一句话是正面、中性还是负面。孤立的词表达不了多少意思，所以它让每个词元从其他词元那里收集信息，这就是注意力。
        先看第一张图“编码器自注意力”。每一行对应一个词元，表示它在看哪里。格子的颜色越浓，权重越大。指向格子可以看到具体数值。
        [start] 和 [end] 是模型自己加上的。其余的图和菜单，后面的课再讲。
    terms: [token, weight]
    question:
      ask: {en: "When you change a word, which rows of the map can change?", zh: 改动一个词，图中哪些行可能随之变化？}
      choices:
        - {en: That word's row, zh: 这个词所在的行}
        - {en: Any of the rows, zh: 任何一行}
        - {en: The rows after it, zh: 它后面的各行}
      right: 2
    task:
      en: Edit the sentence until the model calls it Positive. Watch the first map as you type.
      zh: 修改句子，让模型把它判为“正面”。一边输入，一边观察第一张图。
    where: sentence
    uses: text encoder_layer encoder_head
    checks:
      - that: label = positive
        hint:
          en: The model now says {label}. What comes after “but” counts most, so try a kind word there.
          zh: 模型现在的判断是“{label}”。转折词后面的内容分量最重，试着把那里改成好话。
    answer:
      en: The model is {probability} sure, and “{top_word}” receives the most attention. Every token is free to look at the new word, so any row can change. But each row still adds up to {row_sum}, so one token can gain weight only if others lose it.
      zh: 模型有 {probability} 的把握，得到注意力最多的是“{top_word}”。每个词元都看得到新的词，所以任何一行都可能变化。但每一行的权重之和仍是 {row_sum}，权重总是此消彼长。

  - page: compare
    settings:
      text: {en: "The music is great, but the story is boring.", zh: 这个蛋糕很漂亮，但是不好吃。}
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
      unpool2: 1
    text:
      en: |
        The weights are not only a picture. The model computes with them, so changing them changes its answer.
        Here the same model reads the same sentence twice. Leave the first panel alone, for comparison. Under the second map is a button for each word. Clicking one masks that word, so that nobody can look at it.
      zh: |
        权重不只是一张图。模型是用它们来计算的，改动权重，答案也会跟着变。
        这一页让同一个模型把同一句话读两遍。第一栏保持不动，作为对照。第二张图下面，每个词都有一个按钮，点击就会用掩码遮住这个词，谁也看不到它。
    terms: [mask]
    question:
      ask: {en: "What happens to the weight that a hidden word had?", zh: 被遮住的词，原来的权重去了哪里？}
      choices:
        - {en: It is lost from each row, zh: 从每一行里消失了}
        - {en: The other tokens share it, zh: 分给了其余的词元}
      right: 2
    task:
      en: In the second panel, make the sentence Positive by hiding just one word.
      zh: 在第二栏里只隐藏一个词，让这句话变成“正面”。
    where: panel2 words
    uses: hide2 mask2 painted2
    checks:
      - that: first_label != positive
        hint:
          en: The first panel says Positive too, so there is nothing to compare with. It must stay as it began. Start the step again.
          zh: 第一栏也成了“正面”，就没有对照了。第一栏要保持原样，请重做这一步。
      - that: hidden_words = 1
        hint:
          en: "Words hidden in the second panel: {hidden_words}. Hide exactly one. A second click brings a word back."
          zh: 第二栏现在隐藏了 {hidden_words} 个词，应当恰好隐藏一个。再点一次可以恢复。
      - that: other_cuts = no
        hint:
          en: Other cells are masked too. Start the step again, and use only the words' buttons.
          zh: 还有别的格子也被遮住了。请重做这一步，只用词的按钮。
      - that: unpooled = yes
        hint: {en: Tick “Hide from the pooling too” again., zh: 请重新勾选“也从池化中去掉”。}
      - that: label = positive
        hint:
          en: Without “{hidden}” it is {label}. Click that word again to bring it back, and try the one that makes the sentence a complaint.
          zh: 隐藏“{hidden}”之后，结果是“{label}”。再点一次把它恢复，想想是哪个词让这句话成了抱怨。
    answer:
      en: Without “{hidden}”, the class went from {first_label} to {label}. Its column is hatched, and the others took its weight. The word still has its own row. To decide, the model averages all the rows, which is called pooling. The ticked box under the words leaves the hidden word out of that average too.
      zh: 隐藏“{hidden}”之后，类别从“{first_label}”变成了“{label}”。它那一列画上了斜线，权重分给了其他词元。这个词仍然有自己的一行。模型做判断时会对所有行取平均，这叫作池化。词下方勾选的复选框，让被隐藏的词也不参加这个平均。
