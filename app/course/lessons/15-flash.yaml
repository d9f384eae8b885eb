version: 2
title: {en: FlashAttention, zh: FlashAttention 与分块计算}
steps:
  - page: hand
    settings: {topic: tiles}
    text:
      en: |
        A long text's map has millions of scores, and storing them is slow. FlashAttention takes a few keys at a time, called a tile, and then throws their scores away.
        A softmax raises e, about 2.72, to each score, and divides by the sum of these powers. So we carry that sum along, and the sum of each power times its value. To keep the powers small, the largest score so far is first taken off each score.
      zh: |
        长文本的注意力图有几百万个得分，存取起来很慢。FlashAttention 每次只取几个键，叫作“一块”，用完就把这些得分丢掉。
        softmax 对每个得分求 e（约 2.72）的幂，再除以这些幂的总和。所以只需一路带着这个总和，以及“幂 × 值”的总和。为了不让幂太大，每个得分都先减去目前最大的得分。
    question:
      ask: {en: "A later tile brings a larger score. What happens to the sums so far?", zh: 后面的一块里出现了更大的得分，已经算出的总和怎么办？}
      choices:
        - {en: They are computed anew, zh: 从头重算}
        - {en: They are multiplied by one number, zh: 乘上一个数}
        - {en: They stay as they are, zh: 保持原样}
      right: 2
    task:
      en: Step to the tile in which the maximum grows to 4, and read the line “Maximum m”.
      zh: 逐块前进，停在最大值变成 4 的那一块，读一读“最大值 m”这一行。
    where: tile-stepper
    uses: tile tile_size
    checks:
      - that: tiles > 1
        hint:
          en: With all keys in one tile, nothing is carried along. Choose smaller tiles.
          zh: 所有键都在同一块里，就没有什么要带到下一块了。请把块选小一些。
      - that: maximum = 4
        hint:
          en: The maximum so far is {maximum}. Press “Next”.
          zh: 目前的最大值是 {maximum}，请点击“下一个”。
      - that: rescaled = yes
        hint:
          en: The maximum was 4 before this tile already. Go back.
          zh: 在这一块之前，最大值就已经是 4 了，请往回退。
    answer:
      en: In tile {tile}, the maximum grew to {maximum}. Every old power is now too large by the same factor, so one multiplication mends each sum. The scores that were thrown away are not needed again.
      zh: 在第 {tile} 块，最大值变成了 {maximum}。旧的每个幂都偏大了同样的倍数，所以每个总和只要乘一次就能修正，丢掉的得分再也用不着了。

  - page: hand
    settings: {topic: tiles}
    text:
      en: |
        After the last tile, the blend o is divided by the sum l. That gives the answer: the row's output, as in lesson 4.
        The smaller the tiles, the fewer scores are held at once. The blue box compares the answer with that of the plain softmax, which sees the whole row.
      zh: |
        算完最后一块，用加权和 o 除以总和 l，得到的结果就是这一行的输出，和第 4 课里的一样。
        块越小，同时保存的得分就越少。普通的 softmax 能看到整行得分，蓝色提示对比了两者的结果。
    terms: [softmax]
    question:
      ask: {en: "With only one key in each tile, how good is the final answer?", zh: 每块只有一个键时，最后的结果怎么样？}
      choices:
        - {en: Only a rough guess, zh: 只是粗略的估计}
        - {en: "Close, but not the same", zh: 接近，但不相同}
        - {en: The same as the plain softmax's, zh: 与普通的 softmax 相同}
      right: 3
    task:
      en: Set “Keys in a tile” to 1, and go to the last tile.
      zh: 把“每块的键数”设为 1，再一直算到最后一块。
    where: tile_size
    uses: tile tile_size
    checks:
      - that: tile_size = 1
        hint:
          en: A tile has {tile_size} keys now. Choose 1.
          zh: 现在每块有 {tile_size} 个键，请选 1。
      - that: finished = yes
        hint:
          en: After tile {tile} of {tiles}, the answer so far is {output}. Go on.
          zh: 共 {tiles} 块，算到第 {tile} 块，暂时的结果是 {output}。请继续。
      - that: same = yes
        hint: {en: The two answers differ. Start the step again., zh: 两个结果不一致，请重做这一步。}
    answer:
      en: Both give {output}, though you held one score at a time. A window changes what attention computes. FlashAttention changes only the order of the work, and never holds the map. To code one tile's step, do tiled.py from “attn-lab exercises”.
      zh: 两种算法都得到 {output}，而你每次只保存了一个得分。窗口会改变注意力的结果；FlashAttention 只改变计算的顺序，并且始终不保存整张图。想用代码实现其中一块的计算，可以做 attn-lab exercises 里的 tiled.py。
