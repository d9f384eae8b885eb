version: 2
title: {en: Rotary positions, zh: 旋转位置编码}
steps:
  - page: hand
    settings: {topic: rotary, query_at: 5}
    text:
      en: |
        In lesson 9, a position vector was added to each token. Most of today's language models do it another way. They read the numbers of a query or a key in pairs, as arrows, and turn each arrow like a clock's hand. The later the token stands, the further it turns.
        A score is high when the arrows of the query q and the key k point the same way.
      zh: |
        第 9 课里，每个词元都加上了一个位置向量。如今的语言模型大多换了一种做法：把查询和键里的数两两一对，看作箭头，再像拨表针一样旋转。词元越靠后，转得越多。
        查询 q 与键 k 的箭头方向越接近，得分就越高。
    question:
      ask: {en: "Both tokens move five places to the right. What happens to their score?", zh: 两个词元一起后移五个位置，得分会怎样？}
      choices:
        - {en: It grows, zh: 变大}
        - {en: It shrinks, zh: 变小}
        - {en: It stays the same, zh: 不变}
      right: 3
    task:
      en: Move q or k until the score is at its highest. Then set “Move both by” to 5 or more.
      zh: 移动 q 或 k，让得分达到最高。再把“一起后移”调到 5 或更大。
    where: query_at
    uses: query_at key_at both
    checks:
      - that: distance = 1
        hint:
          en: At distance {distance} the score is {score}, and it can be higher. Bring the large dot to the curve's highest point.
          zh: 距离是 {distance} 时，得分是 {score}，还可以更高。请把大圆点移到曲线的最高处。
      - that: moved_by >= 5
        hint:
          en: "{score} is the highest score. Now set “Move both by” to 5 or more, and watch the arrows."
          zh: "{score} 就是最高的得分。现在把“一起后移”调到 5 或更大，留意箭头的变化。"
    answer:
      en: The tokens now stand at {query_position} and {key_position}, and the score is still {score}. Both arrows turned alike, so the angle between them stayed. A score knows how far apart two tokens are, but not where they stand.
      zh: 两个词元到了位置 {query_position} 和 {key_position}，得分仍是 {score}。两个箭头转过的角度相同，夹角就没有变。得分只知道两个词元相隔多远，不知道它们各在哪里。

  - page: decoder
    settings: &decoder
      text:
        en: Tom said that he would go to the park with Mary after he finished his homework.
        zh: 你知道他什么时候回来吗？
      model: rotary-decoder
      view: positions
    text:
      en: |
        This is a small, real language model: a decoder that guesses each next token. It turns its queries and keys in every layer. It learned English and Chinese together, and may go on in either.
        Its perplexity tells how well it guesses your text. A perplexity of 20 is like choosing among 20 tokens each time, so lower is better.
      zh: |
        这是一个真实的小型语言模型，也就是不断猜下一个词元的解码器。它的每一层都会旋转查询和键。它同时学了中文和英文，续写时可能用其中任何一种。
        困惑度表示它把你的文本猜得怎么样：困惑度是 20，相当于每次都要从 20 个词元里挑一个，所以越低越好。
    question:
      ask: {en: "The sentence begins at position 100, not 0. How well will the model guess it?", zh: 让这句话从位置 100 开始，而不是从 0 开始，模型会猜得怎么样？}
      choices:
        - {en: Just as well, zh: 和原来一样}
        - {en: A little worse, zh: 稍差一些}
        - {en: Much worse, zh: 差很多}
      right: 1
    task:
      en: Shift all positions by 100 or more, and compare the two maps.
      zh: 把“全部后移”调到 100 或更大，再比较两张图。
    where: shift
    uses: shift
    checks:
      - that: shift >= 100
        hint:
          en: The shift is {shift}. Drag “Shift all by” past its middle.
          zh: 现在后移了 {shift}。请把“全部后移”拖过中点。
      - that: same_as_unchanged = yes
        hint:
          en: The weights have changed. Set “Stretch by” back to 1, so that the distances stay.
          zh: 权重变了。请把“位置倍数”调回 1，让距离保持不变。
    answer:
      en: Every token moved by {shift}, and the weights stayed the same in all heads. The perplexity was {plain_perplexity}, and is {perplexity}. What held for your two arrows holds for the whole model.
      zh: 每个词元都后移了 {shift}，所有头的权重却都没有变。困惑度原来是 {plain_perplexity}，现在是 {perplexity}。对两个箭头成立的规律，对整个模型同样成立。

  - page: decoder
    settings: *decoder
    text:
      en: |
        Perhaps the model simply ignores positions? To find out, change the distances.
        “Stretch by” multiplies every position. At 2, neighbours seem two places apart. At 0, all tokens seem to stand in one place.
      zh: |
        会不会是模型根本不理会位置？改变一下距离就知道了。
        “位置倍数”把每个位置都乘上一个数。倍数是 2，相邻的词元就像隔了两个位置；倍数是 0，所有词元就像挤在同一个位置上。
    terms: [perplexity]
    question:
      ask: {en: "The words and their order stay, but the distances change a lot. What does the perplexity do?", zh: 词和词序都不变，只把距离改动很多，困惑度会怎样？}
      choices:
        - {en: It falls, zh: 下降}
        - {en: It stays, zh: 不变}
        - {en: It rises, zh: 上升}
      right: 3
    task:
      en: Move “Stretch by” until one perplexity is at least 1.5 times the other.
      zh: 调节“位置倍数”，让一边的困惑度达到另一边的 1.5 倍以上。
    where: stretch
    uses: stretch shift
    checks:
      - that: stretch != 1
        hint:
          en: The distances are still as the model learned them. Use the slider “Stretch by”.
          zh: 距离仍和模型学到的一样。请拖动“位置倍数”。
      - that: perplexity_ratio >= 1.5
        hint:
          en: It went from {plain_perplexity} to {perplexity}. Go further from 1. Try a large stretch too.
          zh: 困惑度从 {plain_perplexity} 变成了 {perplexity}。请让倍数离 1 更远一些，也试试很大的倍数。
    answer:
      en: With a stretch of {stretch}, the perplexity rose from {plain_perplexity} to {perplexity}. So the model does use positions, and it relies on the distances that it saw in training. To code the turn, do rotary.py from “attn-lab exercises”.
      zh: 倍数是 {stretch} 时，困惑度从 {plain_perplexity} 升到了 {perplexity}。可见模型确实在用位置，而且依赖训练时见过的距离。想用代码实现旋转，可以做 attn-lab exercises 里的 rotary.py。
