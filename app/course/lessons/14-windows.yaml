version: 2
title: {en: "Windows, sinks and eviction", zh: 窗口、注意力汇与缓存淘汰}
steps:
  - page: decoder
    settings:
      text: &passage
        en: My sister bought a red bicycle in Boston. It was raining, so we stayed at home. Tom made some tea and read a book. Nobody wanted to go out. My sister bought a red bicycle in Boston.
        zh: 我姐姐在上海买了一辆红色的自行车。外面在下雨，所以我们待在家里。汤姆泡了一杯茶，看了一本书。没有人想出门。我姐姐在上海买了一辆红色的自行车。
      model: rotary-decoder
      view: budget
      budget: 64
    text:
      en: |
        Even with groups, the cache grows with every token. A budget stops that: once the cache is full, each new token pushes an old one out. This is called eviction.
        The simplest rule keeps only the newest tokens. Compare its card, “Newest”, with “Full cache”. The other two cards come later.
      zh: |
        即使分了组，每多一个词元，缓存还是会变大。设一个上限就能止住增长：存满以后，每进来一个新词元，就挤掉一个旧的。这叫作“淘汰”。
        最简单的规则是只留最新的词元。请比较“留最新的”和“完整缓存”这两张卡片，另外两张稍后再看。
    terms: [perplexity]
    question:
      ask: {en: "If the cache keeps only the newest tokens, what is left of the map?", zh: 缓存只留最新的几个词元，注意力图上还剩下什么？}
      choices:
        - {en: Its first columns, zh: 最左边的几列}
        - {en: Its last rows, zh: 最下面的几行}
        - {en: A band along the diagonal, zh: 沿着对角线的一条带}
      right: 3
    task:
      en: Lower the budget to 8 tokens or fewer, and watch the map “Newest”.
      zh: 把上限调到 8 个词元或更少，留意“留最新的”那张图。
    where: budget
    uses: budget layer head
    checks:
      - that: budget <= 8
        hint:
          en: The cache may still hold {budget} tokens. Drag the slider further left.
          zh: 缓存还能存 {budget} 个词元，请把滑块再往左拖。
      - &drops
        that: dropped > 0
        hint:
          en: All {tokens} tokens fit, so nothing is dropped. Lower the budget, or use a longer text.
          zh: "{tokens} 个词元全都存得下，什么也没有丢。请调低上限，或者换一段更长的文本。"
    answer:
      en: Each row sees at most {budget} tokens, and by the end {dropped} of the {tokens} are gone. This is the window of lesson 8, sliding along the text. The perplexity is {newest_perplexity}, against {full_perplexity} with the full cache.
      zh: 每一行最多只能看到 {budget} 个词元，读到最后，{tokens} 个里丢掉了 {dropped} 个。这就是第 8 课的窗口，只是它沿着文本滑动。困惑度是 {newest_perplexity}，完整缓存则是 {full_perplexity}。

  - page: decoder
    settings: {text: *passage, model: rotary-decoder, view: budget, budget: 16}
    text:
      en: |
        A row must add up to 100%, even when no key is of use to it. Many large models put that spare weight on the first token, which is then called a sink. Such a model breaks when a window drops its sink.
        So the rule “First and newest” spends part of the budget on the first tokens. Our model is small, and may have no sink. The card at the bottom measures it.
      zh: |
        即使没有哪个键有用，一行的权重加起来也必须是 100%。很多大模型把这些多余的权重放在第一个词元上，它就叫作“注意力汇”。窗口一旦把它丢掉，这样的模型就会出错。
        所以“留最早和最新的”这条规则，把一部分名额留给开头的词元。我们的模型很小，未必有注意力汇，页面底部的卡片会测量这一点。
    question:
      ask: {en: "A window drops a token that had much of a row's weight. Where does that weight go?", zh: 某个词元原本占了一行的很多权重。窗口把它丢掉以后，这些权重去了哪里？}
      choices:
        - {en: It vanishes, zh: 消失了}
        - {en: To the tokens that are left, zh: 分给了剩下的词元}
      right: 2
    task:
      en: Set the budget to 4, and compare “Newest” with “First and newest”. Then read the card at the bottom.
      zh: 把上限设为 4，比较“留最新的”和“留最早和最新的”，再读一读底部的卡片。
    where: budget
    uses: budget layer head
    checks:
      - that: budget = 4
        hint:
          en: The budget is {budget}. The arrow keys move the slider by one.
          zh: 现在的上限是 {budget}。用方向键可以一格一格地移动滑块。
      - *drops
    answer:
      en: "The tokens that are left share each row's 100%. The perplexity is {newest_perplexity} with the newest four, and {first_perplexity} with the first two and the newest two. The first token gets {first_share} of the weight, where an even spread would give {even_share}. Is it a clear sink? The card says {sink}. Measure before you trust a rule that was made for another model."
      zh: 每一行的 100% 都分给了剩下的词元。只留最新的四个，困惑度是 {newest_perplexity}；最早和最新的各留两个，是 {first_perplexity}。第一个词元得到 {first_share} 的权重，平均分配则是 {even_share}。是否算明显的注意力汇：{sink}。为别的模型设计的规则，要先测一测再用。

  - page: decoder
    settings: {text: *passage, model: rotary-decoder, view: budget, budget: 4}
    text:
      en: |
        The rule “Most attended” lets the model choose. It keeps the newest tokens in half of the budget. In the other half it keeps those that have received the most weight so far.
        This passage ends with its own first sentence, so old tokens could be of use again. Under each map, the dropped ones are struck out.
      zh: |
        “留最受关注的”这条规则让模型自己来选：一半名额给最新的词元，另一半给至今得到权重最多的词元。
        这段文本的最后一句重复了第一句，所以旧的词元有可能再次派上用场。每张图的下方，被丢掉的词元都画了删除线。
    question:
      ask: {en: "A dropped token would be useful later. Can a later row look at it again?", zh: 一个已经丢掉的词元后来又有用了，后面的行还能再看到它吗？}
      choices:
        - {en: "Yes, if its score is high", zh: 能，只要它的得分够高}
        - {en: "No, its key and value are gone", zh: 不能，它的键和值已经没有了}
      right: 2
    task:
      en: Raise the budget to 16 or more, but so that some tokens are still dropped. In the map “Most attended”, follow a column down until it turns hatched.
      zh: 把上限调到 16 或更大，但仍要丢掉一些词元。在“留最受关注的”那张图里，顺着某一列往下看，直到它变成斜线。
    where: budget
    uses: budget layer head
    checks:
      - that: budget >= 16
        hint:
          en: The budget is {budget}. Drag the slider further right.
          zh: 现在的上限是 {budget}，请把滑块再往右拖。
      - *drops
    answer:
      en: Once a column is cut off, it stays so, since a rule must choose before it knows what comes. With {budget} tokens, the perplexities are {newest_perplexity} for the newest, {first_perplexity} with the first, and {attended_perplexity} for the most attended. The full cache has {full_perplexity}. Another text may rank the rules differently.
      zh: 一列一旦被切断，就不会再恢复，因为规则必须在读到后文之前作出取舍。上限是 {budget} 时，三种规则的困惑度依次是 {newest_perplexity}、{first_perplexity} 和 {attended_perplexity}，完整缓存是 {full_perplexity}。换一段文本，名次可能不同。
