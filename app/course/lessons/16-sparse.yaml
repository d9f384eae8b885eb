version: 2
title: {en: Between soft and hard, zh: 软硬之间：稀疏注意力}
steps:
  - page: hand
    settings: {topic: sharpness}
    text:
      en: |
        In lesson 2, soft attention gave every key a share, and hard attention gave one key all. Sparse attention lies between them: a few keys share the row, and the others get exactly 0.
        Here is one row. A low temperature widens the gaps between its scores. Top-k keeps the k best scores. Sparsemax takes the same amount off each, and drops what falls below 0.
      zh: |
        第 2 课里，软注意力给每个键都分一份，硬注意力把全部权重给一个键。稀疏注意力介于两者之间：少数几个键分掉整行，其余的恰好是 0。
        这里只看一行。低温会拉大得分之间的差距；Top-k 只留下最高的 k 个得分；Sparsemax 从每个得分里减去同一个数，小于 0 的就不要了。
    question:
      ask: {en: "With the softmax at a temperature of 0.1, how many of the six weights are exactly 0?", zh: 使用 softmax，温度降到 0.1，六个权重里有几个恰好是 0？}
      choices:
        - {en: None, zh: 一个也没有}
        - {en: About half, zh: 大约一半}
        - {en: Five, zh: 五个}
      right: 1
    task:
      en: Try the lowest temperature first. Then find a way to give some keys exactly 0, while two or more keep a share.
      zh: 先试试最低的温度。再想办法让一些键的权重恰好为 0，同时至少有两个键仍能分到权重。
    where: hard
    uses: hard top temperature
    checks:
      - that: rule != soft
        hint:
          en: With the softmax, a weight can get tiny, but never exactly 0. Set the temperature back to 1, and try “Top-k” or “Sparsemax”.
          zh: 用 softmax，权重再小也不会恰好是 0。请把温度调回 1，再试试“Top-k”或“Sparsemax”。
      - that: zeros > 0
        hint:
          en: All six keys still have a share. With Top-k, lower k. With Sparsemax, lower the temperature.
          zh: 六个键都还有权重。用 Top-k 就把 k 调小，用 Sparsemax 就把温度调低。
      - that: kept >= 2
        hint:
          en: Only one key is left, which is hard attention. With Top-k, raise k. With Sparsemax, raise the temperature.
          zh: 只剩一个键，这就成了硬注意力。用 Top-k 就把 k 调大，用 Sparsemax 就把温度调高。
    answer:
      en: "{kept} keys share the row, and exactly 0 goes to {zeros}. A mask fixes its zeros beforehand, but these follow from the scores. Top-k always keeps k keys. Sparsemax keeps fewer when one score stands out."
      zh: "{kept} 个键分掉了整行，另外 {zeros} 个的权重恰好是 0。掩码的 0 是事先定好的，这里的 0 却由得分决定。Top-k 总是留下 k 个键；Sparsemax 则看得分，某个得分越突出，留下的就越少。"

  - page: hand
    settings: {topic: sharpness}
    text:
      en: |
        A window cuts far tokens off at a fixed distance. ALiBi is gentler: it lowers each score by its key's distance times a number, the slope.
        This row belongs to the last token, so that token has distance 0. The first token has the best score, but is furthest away.
      zh: |
        窗口按固定的距离，把远处的词元一刀切掉。ALiBi 温和一些：它从每个得分里扣掉“距离 × 斜率”，斜率是一个事先选定的数。
        这一行属于最后一个词元，所以它的距离是 0。第一个词元得分最高，离得却最远。
    terms: [window]
    question:
      ask: {en: "What does a steep slope do to the weight of the furthest token?", zh: 斜率很大时，最远的词元的权重会怎样？}
      choices:
        - {en: It becomes exactly 0, zh: 恰好变成 0}
        - {en: "It gets small, but not 0", zh: 变得很小，但不是 0}
        - {en: It grows, zh: 变大}
      right: 2
    task:
      en: Raise “ALiBi slope” until the last token gives the most to itself.
      zh: 调大“ALiBi 斜率”，直到最后一个词元给自己的权重最多。
    where: slope
    uses: slope
    checks:
      - that: zeros = 0
        hint:
          en: These zeros do not come from ALiBi. Choose “Softmax” again.
          zh: 这些 0 不是 ALiBi 造成的，请重新选择“Softmax”。
      - that: top_distance = 0
        hint:
          en: “{top_word}”, at distance {top_distance}, still gets the most. Raise the slope further.
          zh: 得到最多的仍是距离为 {top_distance} 的“{top_word}”。请把斜率再调大一些。
    answer:
      en: With a slope of {slope}, “{top_word}” gets {top_share}, and even the furthest token keeps a little. ALiBi is a window with a soft edge. It also tells a model about distances, so some models use it in place of rotary positions.
      zh: 斜率是 {slope} 时，“{top_word}”得到 {top_share}，而最远的词元也还留有一点权重。ALiBi 好比一个边缘柔和的窗口。它同时把距离告诉了模型，所以有些模型用它来代替旋转位置编码。

  - page: compare
    settings:
      text: {en: "The weather was bad, but we had a good time.", zh: 这部电影很长，但是很有趣。}
      model: transformer-classifier
      map: encoder
      panels: 2
      mask2: full
      layer: 2
      head: 0
    text:
      en: |
        Back to the classifier of lesson 2, which was trained with the softmax. Most of its weights are small. Does it need them?
        The second panel can use Top-k or Sparsemax in all its layers and heads. The maps show one of those heads.
      zh: |
        回到第 2 课的分类器，它是用 softmax 训练的。它的大多数权重都很小，这些小权重有用吗？
        第二栏可以在所有层、所有头里改用 Top-k 或 Sparsemax。图中显示的是其中一个头。
    terms: [sparse]
    question:
      ask: {en: "If every row loses its small weights, what happens to this sentence's class?", zh: 每一行都去掉那些小权重，这句话的类别会怎样？}
      choices:
        - {en: It stays, zh: 保持不变}
        - {en: It flips, zh: 发生翻转}
      right: 1
    task:
      en: Under “More” in the second panel, make the attention sparse but not hard, so that a row's largest weight is above 65% on average.
      zh: 在第二栏的“更多”里，让注意力变稀疏，但不要变成硬注意力，使各行最大权重的平均值超过 65%。
    where: panel2 more
    uses: hard2 top2
    checks:
      - that: first_largest_weight < 55
        hint:
          en: The first panel's weights are sharp already, so there is little to compare with. Start the step again.
          zh: 第一栏的权重已经很集中，就没有对照了。请重做这一步。
      - that: cut_share = 0
        hint: {en: Do it without a mask. Start the step again., zh: 这一步不用掩码，请重做这一步。}
      - that: hard = no
        hint:
          en: Each row has only one key left, which is hard attention. Choose “Sparsemax”, or “Top-k” with k = 2.
          zh: 每一行只剩一个键，这是硬注意力。请选“Sparsemax”，或者选“Top-k”并让 k = 2。
      - that: largest_weight > 65
        hint:
          en: It is {largest_weight} now. Choose “Sparsemax”, or “Top-k” with a smaller k.
          zh: 现在是 {largest_weight}。请选“Sparsemax”，或者选“Top-k”并把 k 调小。
      - that: flipped = no
        hint:
          en: Here the class went from {first_label} to {label}, so those weights did matter. Try the other rule, or start the step again.
          zh: 这里类别从“{first_label}”变成了“{label}”，可见那些权重是有用的。请换一种规则，或者重做这一步。
    answer:
      en: A row's largest weight rose from {first_largest_weight} to {largest_weight}, and the class is still {label}, at {probability} against {first_probability}. So this sentence did not need the small weights. One sentence proves little, so try some of your own.
      zh: 各行的最大权重从 {first_largest_weight} 升到了 {largest_weight}，类别仍是“{label}”，概率 {probability}（原来是 {first_probability}）。可见这句话用不着那些小权重。不过一句话说明不了太多，请再试试你自己的句子。
