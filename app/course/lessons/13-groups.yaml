version: 2
title: {en: Grouped heads, zh: 分组查询注意力}
steps:
  - page: hand
    settings: {topic: groups}
    text:
      en: |
        In lesson 9, each head had its own queries, keys and values. So the cache must keep a key and a value for every head.
        To save memory, several heads can share one set of keys and values, called a key head. Each keeps its own queries, and is now called a query head.
      zh: |
        第 9 课里，每个头都有自己的查询、键和值，所以缓存得为每个头各存一份键和值。
        为了省内存，可以让几个头共用一套键和值，这一套叫作一个“键头”。每个头仍有自己的查询，所以改称“查询头”。
    terms: [head]
    question:
      ask: {en: "Four query heads share one key head. How many different maps do they draw?", zh: 四个查询头共用一个键头，会画出几张不同的注意力图？}
      choices:
        - {en: One, zh: 一张}
        - {en: Two, zh: 两张}
        - {en: Four, zh: 四张}
      right: 3
    task:
      en: With the slider at the top, let all four query heads share one key head.
      zh: 用页面上方的滑块，让四个查询头共用一个键头。
    where: key_heads
    uses: key_heads
    checks:
      - that: key_heads = 1
        hint:
          en: There are still {key_heads} key heads, with {bytes} bytes. Drag the slider “Key heads” to its right end.
          zh: 现在还有 {key_heads} 个键头，占 {bytes} 字节。请把“键头数”滑块拖到最右边。
      - that: different_maps = 4
        hint: {en: Some maps are alike. Start the step again., zh: 有几张图相同，请重做这一步。}
    answer:
      en: The cache shrank to a quarter, {bytes} bytes, and there are still {different_maps} different maps. The heads search the same keys, but each asks its own question.
      zh: 缓存缩小到了四分之一，只有 {bytes} 字节，注意力图却仍有 {different_maps} 张，各不相同。各个头查的是同一套键，问的问题却不一样。

  - page: hand
    settings: {topic: groups}
    text:
      en: |
        One key head for all can cost some quality, so many models choose a few groups.
        The card at the bottom works out the cache of a large model, for one text of 4,096 tokens. With 32 key heads it takes 2 GiB, which is 2,048 MiB. A MiB is about a million bytes.
      zh: |
        所有头只用一个键头，效果可能变差，所以很多模型折中一下，分成几组。
        页面底部的卡片算的是一个大模型的缓存，文本长 4096 个词元。用 32 个键头时，它占 2 GiB，也就是 2048 MiB。1 MiB 大约是一百万字节。
    question:
      ask: {en: "With half as many key heads, how large is the cache?", zh: 键头减少一半，缓存会是多大？}
      choices:
        - {en: A quarter as large, zh: 原来的四分之一}
        - {en: Half as large, zh: 原来的一半}
        - {en: Nearly as large, zh: 和原来差不多}
      right: 2
    task:
      en: In the bottom card, change only “Key heads”, so that the cache takes 512 MiB.
      zh: 在底部的卡片里只修改“键头数”，让缓存恰好占 512 MiB。
    where: calculator
    uses: cache_key_heads
    checks:
      - that: calculator_mib = 512
        hint:
          en: It takes {calculator_mib} MiB. 512 is a quarter of 2,048. Type into the box “Key heads” of the card “The cache of a large model”.
          zh: 现在占 {calculator_mib} MiB，而 512 是 2048 的四分之一。请在“大模型的缓存有多大”卡片的“键头数”里输入。
    answer:
      en: A quarter of the key heads take a quarter of the memory, {calculator_mib} MiB. So the same memory holds four times as much text. The number of query heads is not in the product at all, since queries are not kept.
      zh: 键头只剩四分之一，内存也只要四分之一，即 {calculator_mib} MiB。同样的内存就能存下四倍的文本。算式里根本没有查询头数，因为查询不用保存。

  - page: heads
    settings:
      text: {en: "I want to go to the park with my friends.", zh: 你知道他什么时候回来吗？}
      model: rotary-decoder
      map: decoder
      layer: 0
      head: 5
    text:
      en: |
        The small language model of the last two lessons was trained with groups. Each small picture is one query head's map, and a row of pictures is a layer.
        An upright line divides the heads that read one key head from those that read the next. Heads are counted from 0, and head 5 is open.
      zh: |
        前两课的小型语言模型，训练时就是分组的。每张小图是一个查询头的注意力图，一行小图是一层。
        竖线是组与组的分界，同一组的头读同一个键头。头从 0 数起，现在打开的是第 5 头。
    question:
      ask: {en: "How many keys does one layer of this model cache for each token?", zh: 这个模型的一层，要为每个词元缓存几个键？}
      choices:
        - {en: One, zh: 一个}
        - {en: Two, zh: 两个}
        - {en: Six, zh: 六个}
      right: 2
    task:
      en: In the top row, open another head that shares its keys with head 5.
      zh: 在最上面一行，打开另一个与第 5 头共用键的头。
    where: figure-thumbnails
    uses: layer head
    checks:
      - that: one_head = yes
        hint: {en: This is the mean of a layer. Click one small picture., zh: 现在显示的是整层的平均，请点击一张小图。}
      - that: layer = 0
        hint:
          en: This head is in layer {layer}, and each layer has keys of its own. Stay in the top row.
          zh: 这个头在第 {layer} 层，而每一层都有自己的键。请在最上面一行里找。
      - that: head != 5
        hint: {en: This is head 5 itself. Click another small picture., zh: 这就是第 5 头，请点击另一张小图。}
      - that: key_head = 1
        hint:
          en: Head {head} reads key head {key_head}, but head 5 reads key head 1. Look on the other side of the line.
          zh: 第 {head} 头读的是第 {key_head} 个键头，而第 5 头读的是第 1 个。请到竖线的另一边找。
    answer:
      en: Heads {head} and 5 both read key head {key_head}. A layer has {key_heads} key heads, each for {group} query heads, so the cache is {group} times smaller than without groups. To code groups with a cache, do cache.py from “attn-lab exercises”.
      zh: 第 {head} 头和第 5 头读的都是第 {key_head} 个键头。一层有 {key_heads} 个键头，每个供 {group} 个查询头使用，所以缓存只有不分组时的 1/{group}。想用代码实现带缓存的分组注意力，可以做 attn-lab exercises 里的 cache.py。
