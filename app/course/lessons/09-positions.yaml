version: 2
title: {en: Positions and heads, zh: 位置与多头注意力}
steps:
  - page: classify
    settings:
      text: {en: "The film is good, not bad.", zh: 这部电影精彩，一点也不无聊。}
      edit: {en: "The film is bad, not good.", zh: 这部电影无聊，一点也不精彩。}
      model: transformer-classifier
    text:
      en: |
        Queries and keys are made from the tokens, and nothing in that calculation says which came first. So a Transformer adds a position vector to each token beforehand.
        At the bottom of this page, “What if?” compares two sentences. They have the same words and opposite meanings.
      zh: |
        查询和键都由词元算出，整个计算并不涉及谁先谁后。所以 Transformer 要事先给每个词元加上一个位置向量。
        本页底部的“改一改会怎样？”对比了两句话，它们用词完全相同，意思却相反。
    terms: [positions]
    question:
      ask: {en: "Without position vectors, how will the two predictions compare?", zh: 去掉位置向量以后，两句话的预测会怎样？}
      choices:
        - {en: They stay opposite, zh: 仍然相反}
        - {en: They come a little closer, zh: 接近一些}
        - {en: They are exactly the same, zh: 完全相同}
      right: 3
    task:
      en: Go down to “What if?”, look at both predictions, and switch “Position vectors” off.
      zh: 向下找到“改一改会怎样？”，先看看两个预测，再关闭“位置向量”。
    where: what-if
    uses: positions
    checks:
      - that: reordered = yes
        hint:
          en: The two sentences must have just the same tokens, in another order. Capitals and punctuation count too.
          zh: 两句话的词元必须完全相同，只有顺序不同，标点也算在内。
      - that: edit_change < 0.01
        hint: {en: "They differ by {edit_change}. The switch is above the two maps.", zh: "两个预测还相差 {edit_change}。开关在两张图的上方。"}
    answer:
      en: They differ by {edit_change}. The two maps now hold the same numbers, with rows and columns swapped around. Without positions, a sentence is only a bag of tokens.
      zh: 两个预测相差 {edit_change}。两张图里的数完全相同，只是行和列换了次序。没有位置信息，句子就只是一堆词元。

  - page: heads
    settings:
      text: {en: "The weather was bad, but we had a good time.", zh: 这部电影很长，但是很有趣。}
      model: transformer-classifier
      map: encoder
    text:
      en: |
        One row of weights can follow only one interest. So each layer runs several attentions side by side, each with its own queries, keys and values. These are its heads.
        Every small picture here is one head's map. A row of pictures is a layer. Click one to see it large.
      zh: |
        一行权重只能表达一种关注方式。因此每一层都并排做好几次注意力，各有各的查询、键和值，这就是“多头”。
        这里的每张小图是一个头的注意力图，一行小图是一层。点击可以放大查看。
    question:
      ask: {en: "If each token looks at the one before it, what does the map show?", zh: 如果每个词元都看它的前一个词元，图上会是什么样子？}
      choices:
        - {en: One upright stripe, zh: 一条竖线}
        - {en: A line just below the diagonal, zh: 紧贴对角线下方的一条斜线}
        - {en: An even colour, zh: 一片均匀的颜色}
      right: 2
    task:
      en: Open a head that gives more than half of its attention to the previous token.
      zh: 找出一个把一半以上的注意力给前一个词元的头，打开它。
    where: figure-thumbnails
    uses: layer head
    checks:
      - that: one_head = yes
        hint: {en: This is the mean of a layer. Click one small picture., zh: 现在显示的是整层的平均，请点击一张小图。}
      - that: previous > 50
        hint:
          en: This head gives it {previous}. One such head is among the first four of the top row.
          zh: 这个头只给了 {previous}。最上面一行的前四个里就有一个。
    answer:
      en: Head {head} of layer {layer} gives {previous} to the previous token. It can find that token only through the position vectors. Nobody gave the {heads} heads their jobs. Those came about in training.
      zh: 第 {layer} 层第 {head} 头把 {previous} 的注意力给了前一个词元，它正是靠位置向量找到这个词元的。这 {heads} 个头的分工并非人为指定，而是在训练中自然形成的。
