version: 2
title: {en: "Q, K, V and √d", zh: Q、K、V 与 √d}
steps:
  - page: hand
    text:
      en: |
        Where do the weights come from? In a Transformer, each token has three vectors: a query, a key and a value. Here they have two numbers each, and you can edit them.
        To get a score, multiply one token's query with another's key, number by number, and add up. Cards 1 to 6 show the whole calculation.
      zh: |
        权重是怎么算出来的？在 Transformer 里，每个词元有三个向量：查询、键和值。这里每个向量只有两个数，而且都可以修改。
        把一个词元的查询与另一个词元的键对应相乘再相加，也就是求点积，便得到得分。第 1 到第 6 张卡片列出了全部计算过程。
    terms: [vector, query, key]
    question:
      ask: {en: "When is a score high?", zh: 得分在什么时候比较高？}
      choices:
        - {en: When the query and the key are large in the same places, zh: 查询与键方向相近时}
        - {en: When the two tokens stand close together, zh: 两个词元位置相邻时}
      right: 1
    task:
      en: Change numbers in Q or K until “I” gives more than 90% of its attention to “tea”.
      zh: 修改 Q 或 K 里的数，让“我”把 90% 以上的注意力给“茶”。
    where: q
    uses: q?? k??
    checks:
      - that: masked = no
        hint: {en: Do it without a mask. Press “No mask” in card 3., zh: 这一步不用掩码，请在第 3 张卡片里点“不加掩码”。}
      - that: weight_13 > 90
        hint:
          en: It gives {weight_13} now. The key of “tea” is large in its first number. So make the first number in the query of “I” larger.
          zh: 现在是 {weight_13}。“茶”的键第一个数比较大，所以可以把“我”的查询的第一个数调大。
    answer:
      en: “I” now gives {weight_13} to “tea”. In a real model nobody types these numbers. They are computed from each token, in a way that training has found.
      zh: 现在“我”把 {weight_13} 的注意力给了“茶”。在真实的模型里，这些数不是人填的，而是由词元算出来的，计算所用的参数来自训练。

  - page: hand
    text:
      en: |
        Queries and keys decide where a token looks. The values are what it then takes home.
        Card 6 multiplies each value by its weight and adds them up. That blend is the output of attention.
      zh: |
        查询和键决定“看哪里”，值决定“取回什么”。
        第 6 张卡片把每个值乘以相应的权重再相加，所得的加权和就是注意力的输出。
    terms: [value]
    question:
      ask: {en: "What changes when you edit V?", zh: 修改 V，什么会跟着变？}
      choices:
        - {en: The weights and the output, zh: 权重和输出都变}
        - {en: Only the weights, zh: 只有权重变}
        - {en: Only the output, zh: 只有输出变}
      right: 3
    task:
      en: Leave Q and K alone. Make the first number in the output of “I” larger than 4.
      zh: 不改动 Q 和 K，让“我”的输出的第一个数大于 4。
    where: v
    uses: v??
    checks:
      - that: q_changed = no
        hint: {en: Q has changed. Start the step again and edit only V., zh: Q 被改动了。请重做这一步，只修改 V。}
      - that: k_changed = no
        hint: {en: K has changed. Start the step again and edit only V., zh: K 被改动了。请重做这一步，只修改 V。}
      - that: output_11 > 4
        hint:
          en: It is {output_11} now. “I” takes {weight_13} from “tea”, so the first number of that value counts most.
          zh: 现在是 {output_11}。“我”有 {weight_13} 取自“茶”，所以“茶”的值的第一个数影响最大。
    answer:
      en: The output is {output_11}, and “I” still gives {weight_13} to “tea”. So a map of weights never shows what is passed on.
      zh: 输出变成了 {output_11}，而“我”给“茶”的权重仍是 {weight_13}。可见，只看权重图，并不知道传递的是什么内容。

  - page: hand
    settings: {q11: 3, scale: 0}
    text:
      en: |
        A real query has dozens of numbers, and a sum of so many products gets large. Large scores push the softmax to put nearly everything on one token, and then the model learns slowly.
        So the scores are divided by √d, where d is how many numbers a query has. Here d is 2, and that division is switched off.
      zh: |
        真实模型的查询有几十维，这么多乘积相加，得分往往很大。得分一大，softmax 就几乎把全部权重给了一个词元，模型会学得很慢。
        因此要把得分除以 √d，d 是查询的维数。这里 d 等于 2，而这一步除法暂时被关掉了。
    question:
      ask: {en: "What does the division do to the largest weight in a row?", zh: 除以 √d 之后，一行里最大的权重会怎样？}
      choices:
        - {en: It grows, zh: 变大}
        - {en: It shrinks, zh: 变小}
        - {en: "Nothing, since all scores are divided alike", zh: 不变，因为所有得分都除以同一个数}
      right: 2
    task:
      en: Note the weight from “I” to “tea” in card 5. Then switch the division on in card 2.
      zh: 先记下第 5 张卡片里“我”给“茶”的权重，再到第 2 张卡片里勾选“除以 √d”。
    where: scale
    uses: scale
    checks:
      - that: scaled = yes
        hint: {en: The switch is called “Divide by √d”., zh: 开关的名字是“除以 √d”。}
    answer:
      en: The weight is now {weight_13}. The softmax depends on the gaps between scores, and dividing narrows them. It works like a temperature of √d.
      zh: 这个权重现在是 {weight_13}。softmax 取决于得分之差，除法缩小了差距，效果相当于把温度设为 √d。

  - page: steps
    settings:
      text: {en: I like tea., zh: 我爱喝茶。}
      path: encoder
    text:
      en: |
        This diagram shows the same calculation inside the real classifier. Read it from the top. The dashed frame is one layer, which the model repeats.
        The frame begins with the steps that you did by hand. Its other boxes can wait until later.
      zh: |
        这张图画的是真实分类器里的同一套计算，请从上往下读。虚线框是一层，模型把这样的层叠了好几次。
        虚线框里的前几步，就是你刚才亲手算过的。其余的方框留待以后再看。
    terms: [layer]
    question:
      ask: {en: "In how many steps of a layer does a token take in other tokens' content?", zh: 一层之中，有几步会把其他词元的内容并入一个词元？}
      choices:
        - {en: In all of them, zh: 每一步都会}
        - {en: In one, zh: 只有一步}
      right: 2
    task:
      en: In the diagram, click the box in which each token receives its blend of the values.
      zh: 在图中找到把各个值加权求和的方框，点击它。
    where: diagram
    uses: stage layer head
    checks:
      - that: stage = mix
        hint:
          en: That is another step. You want the one that was card 6, where the weights α meet V.
          zh: 这是别的步骤。要找的是刚才第 6 张卡片做的事，也就是用权重 α 去乘 V。
    answer:
      en: The result has {rows} rows, one for each token, and {columns} numbers in each, where yours had 2. This is the only place in a layer where tokens mix. So a mask on the weights controls all that passes between them. To code this calculation, do dot_product.py from “attn-lab exercises”.
      zh: 结果有 {rows} 行，每个词元一行；每行 {columns} 个数，而你手算时只有 2 个。一层之中，只有这一步会混合不同的词元，所以给权重加掩码，就管住了词元之间的全部往来。想用代码实现这套计算，可以做 attn-lab exercises 里的 dot_product.py。
