version: 2
title: {en: Soft and hard attention, zh: 软注意力与硬注意力}
steps:
  - page: compare
    settings: &panels
      text: {en: "The weather was bad, but we had a good time.", zh: 这部电影很长，但是很有趣。}
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
    text:
      en: |
        The model first gives each pair of tokens a score. The softmax then turns a row of scores into weights. Every token gets some share, so this is called soft attention.
        The scores can be divided by a number first, the temperature. It is normally 1.
      zh: |
        模型先给每一对词元打分，再用 softmax 把一行得分变成权重。每个词元或多或少都能分到一份，所以叫作软注意力。
        做 softmax 之前，可以先把得分除以一个数，这个数叫作温度，通常取 1。
    terms: [score, softmax]
    question:
      ask: {en: "What does a high temperature do to the weights?", zh: 温度升高，权重会怎样变化？}
      choices:
        - {en: It evens them out, zh: 变得更平均}
        - {en: It gathers them on one token, zh: 集中到一个词元上}
      right: 1
    task:
      en: Open “More” in the second panel. Move the temperature until a row's largest weight is below 30% on average.
      zh: 打开第二栏的“更多”，调节温度，让各行最大权重的平均值低于 30%。
    where: panel2 more
    uses: temperature2
    checks:
      - that: first_largest_weight > 35
        hint:
          en: The first panel's weights are nearly even too, so there is nothing to compare with. Start the step again.
          zh: 第一栏的权重也已经很平均，就没有对照了。请重做这一步。
      - that: largest_weight < 30
        hint:
          en: It is {largest_weight} now. Dividing by a large number brings the scores closer together.
          zh: 现在是 {largest_weight}。除以较大的数，得分之间的差距就会缩小。
      - &unmasked
        that: cut_share = 0
        hint: {en: Do it without a mask. Start the step again., zh: 这一步不用掩码，请重做这一步。}
    answer:
      en: A row's largest weight fell from {first_largest_weight} to {largest_weight}. With even weights, every token reads nearly the same blend. The probability of {first_label} moved by {change}.
      zh: 各行的最大权重从 {first_largest_weight} 降到了 {largest_weight}。权重一平均，每个词元读到的内容就几乎一样了。“{first_label}”的概率变化了 {change}。

  - page: compare
    settings: *panels
    text:
      en: |
        Hard attention goes to the other extreme. Each row picks one token and gives it all the weight. It can pick the token with the best score, which is called argmax. Or it can draw one at random, where a larger soft weight means a better chance.
        Training improves a model by tiny changes, and a tiny change seldom alters a pick. So most models are trained soft, as this one was.
      zh: |
        硬注意力走向另一个极端：每一行只选一个词元，把全部权重都给它。可以选得分最高的，也可以按软权重随机抽取。
        训练靠的是一点一点地微调，而微小的改动很少能改变“选了谁”，模型就不知道该往哪里调。因此大多数模型都用软注意力训练，这个模型也是。
    question:
      ask: {en: "If every row keeps only its best token, what class will this sentence get?", zh: 每一行只留下得分最高的词元，这句话会被判成哪一类？}
      choices:
        - {en: Positive, zh: 正面}
        - {en: Neutral, zh: 中性}
        - {en: Negative, zh: 负面}
      right: 1
    task:
      en: Under “More” in the second panel, make the attention hard.
      zh: 在第二栏的“更多”里，把注意力改成硬注意力。
    where: panel2 more
    uses: hard2
    checks:
      - that: hard = yes
        hint:
          en: Some rows still share their weight. A low temperature only comes close. Choose one of the two “Hard” buttons.
          zh: 还有一些行把权重分给了多个词元。低温只能接近硬注意力，请在两个“硬”按钮里选一个。
      - *unmasked
    answer:
      en: Each row now reads one token. With soft attention, the model said {first_label} at {first_probability}. Now it says {label} at {probability}. This model learned with soft attention. One that learned with hard attention could do better or worse.
      zh: 现在每一行只读一个词元。用软注意力时，结果是“{first_label}”（{first_probability}）；现在是“{label}”（{probability}）。这个模型是用软注意力训练的。专门用硬注意力训练的模型，可能更好，也可能更差。
