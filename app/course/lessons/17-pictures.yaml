version: 2
title: {en: A picture is a sentence of patches, zh: 图片是由图块组成的句子}
steps:
  - page: pictures
    settings: {own: google/vit-base-patch16-224, picture: china, layer: 1}
    text:
      en: |
        Attention needs tokens, and they need not be words. A vision Transformer cuts a picture into 14 × 14 patches and reads them row by row, like a sentence of 196 words. A class token stands in front, and the answer is read from it.
        Each token has a row of weights, as in lesson 1. Here that row is folded back into a grid, and laid over the picture.
      zh: |
        注意力需要词元，但词元不一定是词。视觉 Transformer 把图片切成 14 × 14 个图块，一行一行地读，就像读一个有 196 个词的句子。最前面还有一个类别词元，答案就是从它读出的。
        和第 1 课一样，每个词元都有一行权重。这里把这一行折回网格，叠在图片上。
    terms: [picture_patch, class_token]
    question:
      ask: {en: "Nothing is masked. Which patches can one patch attend to?", zh: 没有任何掩码时，一个图块能注意到哪些图块？}
      choices:
        - {en: Only its neighbours, zh: 只有相邻的}
        - {en: Only those before it, zh: 只有排在它前面的}
        - {en: All of them, zh: 全部}
      right: 3
    task:
      en: In “Full attention”, click any patch to see where it looks.
      zh: 在“完整的注意力”里点击任意一个图块，看它在看哪里。
    where: full
    uses: patch layer head
    checks:
      - that: patch_looks = yes
        hint:
          en: The pictures still show the class token's row. Click a patch in the first one.
          zh: 图上显示的仍是类别词元的那一行。请在第一张图里点击一个图块。
    answer:
      en: This patch may attend to all {patches}. It gives {near_share} of its attention to itself and the patches that touch it, where even weights would give them {even_near_share}. Try other layers, and watch how far it looks.
      zh: 这个图块可以注意到全部 {patches} 个图块。它把 {near_share} 的注意力给了自己和紧挨着的图块；如果权重均匀，它们只会得到 {even_near_share}。换几层试试，看它能看多远。

  - page: pictures
    settings: {own: google/vit-base-patch16-224, picture: china, layer: 4}
    text:
      en: |
        In lesson 1 you hid a word, and the prediction changed. A patch is hidden by the very same mask: no token may attend to it, in any layer. Its pixels stay as they are.
      zh: |
        第 1 课里，你隐藏了一个词，预测就变了。隐藏图块用的是同一种掩码：在任何一层，都没有词元能注意到它。它的像素并没有改变。
    terms: [mask]
    question:
      ask: {en: "The building is hidden. What does the model answer?", zh: 隐藏楼阁之后，模型会怎么回答？}
      choices:
        - {en: "Still “palace”, since the pixels are there", zh: 仍是“palace”（宫殿），因为像素还在}
        - {en: Something that fits the rest of the picture, zh: 一个与剩下的画面相符的类别}
      right: 2
    task:
      en: In “Painted”, paint over the building until the first class has under 5%. Hide at most 120 patches.
      zh: 在“涂改后”里涂掉楼阁，直到原来的类别低于 5%。最多隐藏 120 个图块。
    where: painted
    uses: hide size
    checks:
      - that: hidden_patches <= 120
        hint:
          en: You have hidden {hidden_patches} patches. Leave the lake and the trees. To take paint off, begin a stroke on it.
          zh: 你隐藏了 {hidden_patches} 个图块。请留下湖和树。从涂过的地方开始拖动就能擦除。
      - that: first_class_left < 5
        hint:
          en: “{first_class}” still has {first_class_left}. A little of the building is enough for the model, so paint over all of it.
          zh: “{first_class}”还有 {first_class_left}。楼阁只要露出一点，模型就认得出来，请把它全部涂掉。
      - that: flipped = yes
        hint: {en: "The class is still “{first_class}”. Paint on.", zh: "类别仍是“{first_class}”，请继续涂。"}
    answer:
      en: With {hidden_patches} patches hidden, “{first_class}” fell from {first_probability} to {first_class_left}, and the class is now “{painted_class}”. The model can only use what it may attend to.
      zh: 隐藏 {hidden_patches} 个图块后，“{first_class}”从 {first_probability} 降到了 {first_class_left}，类别变成了“{painted_class}”。模型只能利用它注意得到的部分。

  - page: pictures
    settings: {own: google/vit-base-patch16-224, picture: china, layer: 11}
    text:
      en: |
        This is the last layer. The class token looks mostly at a few patches of empty sky, and yet its answer is “palace”.
        Lesson 10 warned that attention is no explanation. A mask can test what those patches are worth.
      zh: |
        这是最后一层。类别词元主要在看天空中几个空白的图块，给出的答案却是“palace”（宫殿）。
        第 10 课提醒过：注意力不等于解释。用掩码就能检验这些图块到底有多重要。
    question:
      ask: {en: "The brightest patches are hidden. What becomes of the class?", zh: 隐藏最亮的那些图块，类别会怎样？}
      choices:
        - {en: It changes, zh: 发生改变}
        - {en: It stays, zh: 保持不变}
      right: 2
    task:
      en: Hide yellow patches of the sky, until they hold over 30% of the class token's attention. Hide at most 60 patches.
      zh: 隐藏天空中的黄色图块，直到它们合计占类别词元注意力的 30% 以上。最多隐藏 60 个图块。
    where: painted
    uses: hide size patch
    checks:
      - that: patch_looks = no
        hint:
          en: The pictures now show one patch's row. Click “Back to the class token”, and paint in the second picture.
          zh: 现在图上显示的是某个图块的那一行。请点“回到类别词元”，再在第二张图里涂。
      - that: hidden_patches <= 60
        hint:
          en: You have hidden {hidden_patches} patches, and 60 are enough. Press Clear, and hide only the yellow ones in the sky.
          zh: 你隐藏了 {hidden_patches} 个图块，其实 60 个就够了。请点“清除”，只隐藏天空中的黄色图块。
      - that: hidden_share > 30
        hint:
          en: The patches that you hid held {hidden_share}. The first picture shows which are yellow.
          zh: 你隐藏的图块原本占 {hidden_share}。第一张图里可以看到哪些是黄色的。
      - that: flipped = no
        hint:
          en: Now the class is “{painted_class}”. Press Clear, and hide only the yellow patches in the sky.
          zh: 现在类别是“{painted_class}”。请点“清除”，只隐藏天空中的黄色图块。
    answer:
      en: These patches held {hidden_share} of the attention. Without them the class is still “{first_class}”, at {first_class_left} against {first_probability}. So where a model looks need not be what it needs. “Why this class?” below has methods that may do better.
      zh: 这些图块原本占了 {hidden_share} 的注意力。没有它们，类别仍是“{first_class}”，概率 {first_class_left}（原来是 {first_probability}）。可见模型看的地方不一定是它需要的地方。下方的“为什么是这个类别？”里有可能更好的方法。

  - page: pictures
    settings: {own: google/vit-base-patch16-224, picture: china, layer: 1, patch: 89, radius: 0}
    text:
      en: |
        In lesson 8, a window let a word see only the words beside it. In a picture, neighbours also lie above and below, so a window is a square.
        The panel “A window” starts with a radius of 0: each patch sees only itself and the class token.
      zh: |
        第 8 课里，窗口只让一个词看到它左右的词。在图片里，上下也有邻居，所以窗口是一个正方形。
        “窗口”一栏的半径从 0 开始：每个图块只能看到自己和类别词元。
    terms: [window]
    question:
      ask: {en: "Must each patch see the whole picture, for the class to come out the same?", zh: 要得到同样的类别，每个图块都必须看到整张图片吗？}
      choices:
        - {en: "Yes", zh: 必须}
        - {en: "No, a small window can do", zh: 不必，一个小窗口也可以}
      right: 2
    task:
      en: Find a radius of 3 or less with which “A window” gives the same class as full attention.
      zh: 找一个不超过 3 的半径，让“窗口”一栏得到与完整注意力相同的类别。
    where: window
    uses: radius patch layer head
    checks:
      - that: radius <= 3
        hint: {en: "The radius is {radius}. Try a smaller one.", zh: "现在半径是 {radius}，请试试更小的。"}
      - that: window_flipped = no
        hint:
          en: With a radius of {radius}, the class is “{window_class}”. Try another.
          zh: 半径为 {radius} 时，类别是“{window_class}”。请换一个试试。
    answer:
      en: With a radius of {radius}, the class is “{window_class}” again. Each layer passes on what the last one gathered, so news travels further than one window. The class token carries it too. This model was not trained with windows, and other radii may give other classes.
      zh: 半径为 {radius} 时，类别又是“{window_class}”了。每一层都会把上一层收集到的信息再传出去，所以信息能走得比一个窗口远；类别词元也在帮忙传递。这个模型训练时没有用窗口，换个半径可能得到别的类别。
