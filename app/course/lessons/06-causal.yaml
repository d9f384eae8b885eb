version: 2
title: {en: The causal mask, zh: 因果掩码}
steps:
  - page: hand
    text:
      en: |
        A decoder writes one token after another. In training it is shown a finished sentence, and each row must guess the next token.
        That is a fair test only if a row cannot see what comes after it. It may see itself and all that came before.
      zh: |
        解码器一个接一个地生成词元。训练时，它读到的是写好的整句话，每一行都要猜出下一个词元。
        要让这场考试公平，每一行就不能看到排在它后面的词元，只能看自己和前面的。
    terms: [decoder]
    question:
      ask: {en: "Under that rule, what weight does the first token give to itself?", zh: 按照这条规则，第一个词元给自己的权重是多少？}
      choices:
        - {en: A third, zh: 三分之一}
        - {en: It depends on Q and K, zh: 取决于 Q 和 K}
        - 100%
      right: 3
    task:
      en: In card 3, click the cells in which a token looks at a later one, and no others.
      zh: 在第 3 张卡片里，点击所有“看向后面词元”的格子，其余的不要点。
    where: mask
    uses: cut
    checks:
      - that: sees_past = yes
        hint:
          en: You have masked too much. Each token may see itself and the earlier ones. A second click restores a cell.
          zh: 遮得太多了。每个词元都可以看自己和前面的词元。再点一次可以恢复格子。
      - that: sees_future = no
        hint:
          en: “{looks_ahead}” can still see “{seen_ahead}”, which comes after it. Click that cell, in the row of “{looks_ahead}”.
          zh: “{looks_ahead}”还能看到排在它后面的“{seen_ahead}”。请在“{looks_ahead}”这一行点击那个格子。
    answer:
      en: This triangle is the causal mask. The first token has only itself to look at, so that weight is {weight_11}.
      zh: 这个三角形就是因果掩码。第一个词元只能看自己，所以这个权重是 {weight_11}。

  - page: train
    settings: {task: reverse, twin: 1}
    text:
      en: |
        What if we train without that mask? Here two tiny models learn to reverse a row of digits. They start alike and see the same examples, but the twin has no causal mask.
        The loss measures their mistakes in training, where the answer is there to be read. The accuracy is measured when they must write it alone.
      zh: |
        如果训练时不加这个掩码会怎样？这里有两个很小的模型，都在学习把一串数字倒过来写。它们起点相同，例题也相同，只是对照模型没有因果掩码。
        损失衡量的是训练中的错误，那时答案就写在后面；准确率则是让它们独立写出答案时测得的。
    question:
      ask: {en: "How will the twin do?", zh: 对照模型会有怎样的表现？}
      choices:
        - {en: Better in training and better alone, zh: 训练时更好，独立作答也更好}
        - {en: "Better in training, but it fails alone", zh: 训练时更好，独立作答却不行}
        - {en: Worse in both, zh: 两种情况都更差}
      right: 2
    task:
      en: Press “Train”, and watch until the masked model writes 95% of its answers right.
      zh: 点击“开始训练”，等到带掩码的模型准确率达到 95%。
    where: training
    checks:
      - that: twin = yes
        hint: {en: Switch the twin on again., zh: 请重新打开对照模型。}
      - that: best_accuracy >= 95
        hint:
          en: After {steps} steps the masked model is at {accuracy}. Let it train on.
          zh: 训练了 {steps} 步，带掩码的模型准确率是 {accuracy}。让它继续训练。
      - that: twin_loss < 0.1
        hint:
          en: The twin is still learning, and its loss is {twin_loss}. Let it train on.
          zh: 对照模型还在学习，损失是 {twin_loss}。让它继续训练。
      - that: twin_accuracy < 50
        hint:
          en: This twin gets {twin_accuracy} right alone, which is rare. Train with another seed.
          zh: 这个对照模型独立作答的准确率有 {twin_accuracy}，这很少见。请换一个种子再训练。
    answer:
      en: The twin's loss is {twin_loss}, yet alone it gets {twin_accuracy} right, against {accuracy}. Its map shows why. It learned to copy the next token from the future, and when it writes, there is no future to copy. To code the causal mask, do causal.py from “attn-lab exercises”.
      zh: 对照模型的损失已降到 {twin_loss}，独立作答的准确率却是 {twin_accuracy}，而带掩码的模型是 {accuracy}。看看它的注意力图就明白了：它学会的是照抄后面的词元，可真正生成时，后面还什么都没有。想用代码实现因果掩码，可以做 attn-lab exercises 里的 causal.py。
