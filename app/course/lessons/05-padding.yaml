version: 2
title: {en: Padding masks, zh: 填充掩码}
steps:
  - page: compare
    settings:
      text: &sentence {en: We went to a wonderful concert last night., zh: 我们昨晚听了一场精彩的音乐会。}
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
      head: mean
      layer: 0
      pad: 8
      keys2: 0
      queries2: 0
      pooling2: 0
    text:
      en: |
        Models read many sentences at once, in a table whose rows must be equally long. Short sentences are filled up with padding.
        This sentence has been padded. The first panel masks the padding properly. The second has all three padding masks off, and its prediction differs.
      zh: |
        模型通常一次读入许多句子，排成一张表，每行必须一样长，所以较短的句子要用填充词元补齐。
        这句话已经加上了填充。第一栏正确地遮住了它们；第二栏的三种填充掩码全都关着，预测也就不一样了。
    terms: [padding]
    question:
      ask: {en: "What must be masked so that no token looks at the padding?", zh: 要让任何词元都不看填充，应该遮住什么？}
      choices:
        - {en: "Its rows, the queries", zh: 填充所在的行（查询）}
        - {en: "Its columns, the keys", zh: 填充所在的列（键）}
      right: 2
    task:
      en: With the switches in the second panel, stop all attention from going to the padding.
      zh: 用第二栏里的开关，让注意力不再落到填充上。
    where: panel2 padding
    uses: keys2 queries2 pooling2
    checks:
      - &padded
        that: padding_tokens > 0
        hint: {en: The padding is gone. Start the step again., zh: 填充没有了，请重做这一步。}
      - that: padding_weight = 0
        hint:
          en: The words still spend {padding_weight} of their attention on padding. What a token looks at is a column.
          zh: 各个词仍有 {padding_weight} 的注意力花在填充上。被看的词元对应的是列。
    answer:
      en: The padding's columns are hatched. Their scores are set to −∞ before the softmax, which makes their weights exactly 0.
      zh: 填充所在的列画上了斜线。这些得分在 softmax 之前被设为 −∞，权重因此恰好是 0。

  - page: compare
    settings:
      text: *sentence
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
      head: mean
      layer: 0
      pad: 8
      queries2: 0
      pooling2: 0
    text:
      en: |
        Nobody looks at the padding now, yet the two predictions still differ. It must have another way in.
        After the last layer, the model averages all rows into one and classifies that.
      zh: |
        现在谁都不看填充了，两栏的预测却仍然不同，可见它还有别的途径混进来。
        最后一层之后，模型把所有行平均成一行，再拿去分类。
    terms: [pooling]
    question:
      ask: {en: "With the right masks, how much should padding change a prediction?", zh: 掩码设置正确时，填充对预测应有多大影响？}
      choices:
        - {en: Not at all, zh: 完全没有影响}
        - {en: A little, zh: 有一点影响}
      right: 1
    task:
      en: Find the switch that makes the second prediction equal to the first.
      zh: 找出一个开关，让第二栏的预测与第一栏完全相同。
    where: panel2 padding
    uses: keys2 queries2 pooling2
    checks:
      - *padded
      - that: change < 0.01
        hint:
          en: They still differ by {change}. Masking the queries does not help, since the padding's rows still enter the average. Keep the keys masked, and keep those rows out of it.
          zh: 两栏还相差 {change}。查询掩码解决不了问题，因为填充所在的行仍会进入平均值。请保持键掩码打开，再把这些行排除在外。
    answer:
      en: Both panels say {label} at {probability}. You can use this test on your own code. If padding changes a prediction, a mask is missing somewhere. To code a softmax with a mask, do softmax.py from “attn-lab exercises”.
      zh: 两栏的结果都是“{label}”，概率 {probability}。自己写代码时也可以这样检验：只要填充改变了预测，就一定有地方漏了掩码。想用代码实现带掩码的 softmax，可以做 attn-lab exercises 里的 softmax.py。
