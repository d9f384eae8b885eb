version: 2
title: {en: The key-value cache, zh: 键值缓存}
steps:
  - page: hand
    settings: {topic: cache}
    text:
      en: |
        A decoder writes one token at a time. At each step, the newest token's query needs the keys and values of all tokens so far.
        Under the causal mask of lesson 6, an earlier token never sees a later one. So its key and value never change, and the model can keep them in a store, called the cache.
      zh: |
        解码器每次写一个词元。每一步，最新词元的查询都要用到此前所有词元的键和值。
        有了第 6 课的因果掩码，前面的词元看不到后面的，它的键和值也就不会再变。模型可以把它们存起来，这就是缓存。
    terms: [key, value]
    question:
      ask: {en: "With a cache, how many keys must the sixth step compute?", zh: 有了缓存，第六步需要算几个键？}
      choices:
        - {en: One, zh: 一个}
        - {en: Five, zh: 五个}
        - {en: Six, zh: 六个}
      right: 1
    task:
      en: Press “Next” until all six tokens are written. Watch which rows are computed.
      zh: 点击“下一个”，直到写完六个词元。留意每一步算的是哪几行。
    where: step-stepper
    uses: step
    checks:
      - that: cached = yes
        hint: {en: Switch “Use the cache” on again., zh: 请重新打开“使用缓存”。}
      - that: finished = yes
        hint:
          en: This is step {step} of 6. Go on.
          zh: 现在是第 {step} 步，一共 6 步，请继续。
    answer:
      en: The last step computed {step_keys} key, and read the others from the cache. It added one row to the map, with {step_scores} scores. Old queries are not kept, since their rows are finished.
      zh: 最后一步只算了 {step_keys} 个键，其余的都从缓存读取。它给注意力图添了一行，共 {step_scores} 个得分。旧的查询不用保存，因为它们那几行已经算完了。

  - page: hand
    settings: {topic: cache, step: 6}
    text:
      en: |
        Without a cache, the model must read the whole sentence anew for each token that it writes.
        To choose the next token, it needs only the map's newest row. The last card, “The newest row, both ways”, shows that row with and without a cache.
      zh: |
        如果没有缓存，模型每写一个词元，都得把整句话从头再读一遍。
        要选出下一个词元，只用得到注意力图最新的一行。最后一张卡片“最新的一行，两种算法”列出了用与不用缓存时的这一行。
    question:
      ask: {en: "What changes without the cache?", zh: 不用缓存，什么会变？}
      choices:
        - {en: The weights get more exact, zh: 权重更精确}
        - {en: Only the amount of work, zh: 只有计算量会变}
      right: 2
    task:
      en: Stay at step 6, and switch the cache off.
      zh: 停在第 6 步，关闭缓存。
    where: cached
    uses: cached step
    checks:
      - that: cached = no
        hint: {en: The switch is called “Use the cache”., zh: 开关的名字是“使用缓存”。}
      - that: finished = yes
        hint:
          en: This is step {step}. Go to step 6, where the difference is largest.
          zh: 现在是第 {step} 步。请回到第 6 步，那里的差别最大。
      - &same
        that: same = yes
        hint: {en: The two ways disagree here. Start the step again., zh: 两种算法的结果不一致，请重做这一步。}
    answer:
      en: The six steps now compute {keys_without} keys, where {keys_with} were enough, and the newest row is the same. For 1,000 tokens it would be 500,500 keys against 1,000.
      zh: 六步一共算了 {keys_without} 个键，用缓存只需 {keys_with} 个，而最新的一行完全相同。如果有 1000 个词元，就是 500500 个对 1000 个。

  - page: decoder
    settings:
      text: {en: I want to, zh: 我想去}
      model: rotary-decoder
      view: cache
    text:
      en: |
        The cache saves work, and pays with memory. Here a real language model goes on with your text, and keeps keys and values in every layer.
        Memory is counted in bytes. One number takes 4 bytes here. The blue box tells how many bytes the cache holds. It counts one extra token, which marks the start of the text.
      zh: |
        缓存省下了计算，代价是占用内存。这里有一个真实的语言模型在续写你的文本，它的每一层都存着键和值。
        内存用字节来计量，这里每个数占 4 字节。蓝色提示里写着缓存现在有多少字节，其中也算上了标记文本开头的那个词元。
    question:
      ask: {en: "How does the cache grow as the model writes?", zh: 模型不断往下写，缓存会怎样增长？}
      choices:
        - {en: It keeps one size, zh: 大小不变}
        - {en: By the same amount for each token, zh: 每个词元增加的一样多}
        - {en: By more for each token than for the last, zh: 每个词元增加的越来越多}
      right: 2
    task:
      en: Press “Next” four times or more, and watch the bytes.
      zh: 点击“下一个”至少四次，留意字节数。
    where: decoder-sliders
    uses: step
    checks:
      - that: step >= 4
        hint:
          en: At step {step} the cache takes {bytes} bytes. Go on to step 4.
          zh: 第 {step} 步，缓存占 {bytes} 字节。请继续到第 4 步。
      - *same
    answer:
      en: Each token adds {token_bytes} bytes, so these {keys} tokens take {bytes} bytes. The result equals that of reading all anew. In a large model with a long text, the cache takes gigabytes, and the next two lessons shrink it. To code a cache, do cache.py from “attn-lab exercises” after lesson 13.
      zh: 每个词元增加 {token_bytes} 字节，{keys} 个词元共占 {bytes} 字节，结果与整句重算相同。大模型处理长文本时，缓存可达几个 GB，接下来两课就讲怎样缩小它。想用代码实现缓存，可以在第 13 课之后做 attn-lab exercises 里的 cache.py。
