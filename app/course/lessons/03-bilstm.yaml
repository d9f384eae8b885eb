version: 2
title: {en: The BiLSTM's α, zh: BiLSTM 的注意力 α}
steps:
  - page: classify
    settings:
      text: {en: The train is at the station., zh: 火车早上九点出发。}
    rewrite: yes
    text:
      en: |
        The model that you have used so far is a Transformer. An older kind, the BiLSTM, uses attention too. It reads the sentence word by word, and leaves a list of numbers at each word, called its state.
        To classify, it needs one list for the whole sentence. So it gives each word one weight, written α (alpha), and adds up the states by those weights. The blue bars in the BiLSTM's card are α.
      zh: |
        前两课用的模型叫作 Transformer。更早出现的 BiLSTM 也用到了注意力。它逐词阅读句子，在每个词上留下一组数，叫作隐状态。
        分类时，整句话只能用一组数来表示。于是模型给每个词一个权重 α，把各个隐状态加权求和。BiLSTM 卡片里的蓝色柱子就是 α。
    terms: [bilstm]
    question:
      ask: {en: "This model judges opinions. Which words will get a large α?", zh: 这个模型用来判断褒贬。哪些词的 α 会比较大？}
      choices:
        - {en: The first and the last, zh: 句首和句尾的词}
        - {en: The most common words, zh: 最常用的词}
        - {en: Words that praise or blame, zh: 带有褒贬色彩的词}
      right: 3
    task:
      en: Write a sentence of at least five words in which one word gets more than half of the BiLSTM's α.
      zh: 写一句至少有五个词的话，让其中一个词得到 BiLSTM 一半以上的 α。
    where: sentence
    uses: text
    checks:
      - that: words >= 5
        hint: {en: "The sentence needs five words, and has {words}.", zh: "至少要有五个词，现在是 {words} 个。"}
      - that: top_share > 50
        hint:
          en: “{top_word}” leads with {top_share}. Try plain words around one strong one, such as “boring”.
          zh: 目前最高的是“{top_word}”，只有 {top_share}。试试在平淡的句子里放一个色彩强烈的词，例如“无聊”。
    answer:
      en: “{top_word}” gets {top_share}, so the sum is mostly that word's state. Nobody told the model which words matter. It learned that from labelled sentences.
      zh: “{top_word}”得到了 {top_share}，加权和主要就来自这个词的隐状态。没有人告诉模型哪些词重要，这是它从带标签的句子里学到的。

  - page: compare
    settings:
      text: {en: This is the worst movie I have ever seen., zh: 音乐很美，但是故事很无聊。}
      model: bilstm-classifier
      map: pooling
      panels: 2
      mask2: own
    text:
      en: |
        The BiLSTM's map has only one row, because it has one α for each token and no more. In this sentence, each word is one token.
        Remember how the states are made: each one comes from reading the sentence from both ends up to that word.
      zh: |
        整句话只有一组 α，所以 BiLSTM 的注意力图只有一行。
        回想一下隐状态是怎么来的：模型分别从句首和句尾读到这个词，才得到它的隐状态。
    question:
      ask: {en: "One word makes this sentence a complaint. If that word gets α = 0, what will the class be?", zh: 这句话成为抱怨，全因一个词。如果让它的 α 等于 0，结果会是哪一类？}
      choices:
        - {en: Positive, zh: 正面}
        - {en: Neutral, zh: 中性}
        - {en: Negative, zh: 负面}
      right: 3
    task:
      en: In the second panel, hide only the word with the largest α.
      zh: 在第二栏里，只隐藏 α 最大的那个词。
    where: panel2 words
    uses: hide2 mask2 painted2
    checks:
      - that: hidden_words = 1
        hint:
          en: "Words hidden in the second panel: {hidden_words}. Hide exactly one."
          zh: 第二栏现在隐藏了 {hidden_words} 个词，应当恰好隐藏一个。
      - that: other_cuts = no
        hint:
          en: Other cells are masked too. Start the step again, and use only the words' buttons.
          zh: 还有别的格子也被遮住了。请重做这一步，只用词的按钮。
      - that: hidden_rank = 1
        hint:
          en: “{hidden}” is only number {hidden_rank} by α. Look for the strongest cell in the first map.
          zh: “{hidden}”的 α 只排第 {hidden_rank}。请在第一张图里找颜色最浓的格子。
    answer:
      en: With α = 0 for “{hidden}”, the class is {label} at {probability}. Before, it was {first_label} at {first_probability}. The word is not deleted, since all the other states have read it. To code this pooling, do pooling.py from “attn-lab exercises”.
      zh: “{hidden}”的 α 变成 0 以后，结果是“{label}”（{probability}），原来是“{first_label}”（{first_probability}）。这个词并没有被删掉，因为其他隐状态都已经读过它了。想用代码实现这种池化，可以做 attn-lab exercises 里的 pooling.py。
