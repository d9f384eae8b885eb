"""A report's sentences, in English and Chinese. Each cause has a `.cure`."""

_WORDS = {
    "passed": ("{model}: no problem was found.", "{model}：没有发现问题。"),
    "failed": (
        "{model}: the check failed. Problems found: {count}.",
        "{model}：检查未通过，发现 {count} 个问题。",
    ),
    "kind.future": ("Later tokens change earlier outputs.", "后面的词元改变了前面位置的输出。"),
    "kind.padding": ("Padding changes the outputs of real tokens.", "填充改变了真实词元的输出。"),
    "kind.batch": (
        "One item of the batch changes the outputs of another.",
        "批次中的一个样本改变了另一个样本的输出。",
    ),
    "kind.nan": ("The output holds NaN.", "输出中有 NaN。"),
    "itself": ("the module's own forward", "模块自身的 forward"),
    "where": ("Where: {place}", "位置：{place}"),
    "layer": (" (layer {layer})", "（第 {layer} 层）"),
    "line": ("Code: {line}", "代码：{line}"),
    "also": ("Also in: {paths}", "同样的问题：{paths}"),
    "position": ("position {query}", "位置 {query} "),
    "output": ("the output", "输出"),
    "example.pair": (
        "Example: in item {item}, {subject} depends on position {key}.",
        "例如：样本 {item} 中，{subject}依赖位置 {key}。",
    ),
    "example.future": (
        "Example: in item {item}, {subject} changes with the tokens from position {key} on.",
        "例如：样本 {item} 中，{subject}随位置 {key} 及以后的词元而变。",
    ),
    "example.padding": (
        "Example: in item {item}, {subject} changes with the padding, which begins at {key}.",
        "例如：样本 {item} 中，{subject}随填充（从位置 {key} 开始）而变。",
    ),
    "example.batch": (
        "Example: in item {item}, {subject} changes with another item.",
        "例如：样本 {item} 中，{subject}随另一个样本而变。",
    ),
    "example.length": (
        "Example: item {item} gives another output when it is cut to its {key} real tokens.",
        "例如：把样本 {item} 截到它的 {key} 个真实词元，输出就不同了。",
    ),
    "example.nan": (
        "Example: in item {item}, {subject} has no key left.",
        "例如：样本 {item} 中，{subject}没有任何可看的键。",
    ),
    "cause": ("Likely cause: {text}", "可能的原因：{text}"),
    "cure": ("Cure: {text}", "修正：{text}"),
    "legend": (
        "Rows are queries and columns keys. o: visible, .: masked, X: leaks.",
        "行是查询，列是键。o：可见，.：被遮住，X：泄漏。",
    ),
    "legend.nan": (
        "Rows are queries and columns keys. o: visible, .: masked, X: an empty row.",
        "行是查询，列是键。o：可见，.：被遮住，X：空行。",
    ),
    "note.future": (
        "Checked: whether later tokens change earlier outputs.",
        "已检查：后面的词元是否影响前面的输出。",
    ),
    "note.padding": (
        "Checked: whether what padding holds changes real outputs.",
        "已检查：填充的内容是否影响真实位置的输出。",
    ),
    "note.length": (
        "Checked: whether the amount of padding changes them.",
        "已检查：填充的数量是否影响真实位置的输出。",
    ),
    "note.no_length": (
        "Not checked: the amount of padding, since these inputs could not be run without it.",
        "未检查：填充数量的影响，因为这些输入无法在去掉填充后运行。",
    ),
    "note.batch": (
        "Checked: whether the items of the batch affect each other.",
        "已检查：批次中的样本是否互相影响。",
    ),
    "note.nan": ("Checked: NaN in the output.", "已检查：输出中是否有 NaN。"),
    "note.after_nan": (
        "NaN can hide other problems. Check again once it is gone.",
        "NaN 可能掩盖其他问题，消除之后请再检查一次。",
    ),
    "note.unasked": (
        "Not checked: later tokens and padding. Pass causal=True, or real=, for those.",
        "未检查：后面的词元和填充。如需检查，请传入 causal=True 或 real=。",
    ),
    "note.unseen": (
        "No attention call could be seen, so all of this rests on the outputs alone.",
        "没有看到注意力调用，以上结论只依据输出。",
    ),
    "note.training": (
        "The module ran in training mode. Its eval mode may differ.",
        "模块是在训练模式下运行的，评估模式下可能不同。",
    ),
    "note.eval": (
        "The module ran in eval mode. Its training mode may differ.",
        "模块是在评估模式下运行的，训练模式下可能不同。",
    ),
    "missing_causal": ("No causal mask reaches this call.", "这次调用没有收到因果掩码。"),
    "missing_causal.cure": (
        "Pass is_causal=True to scaled_dot_product_attention, or fill the scores above the "
        "diagonal with -inf before the softmax.",
        "给 scaled_dot_product_attention 传入 is_causal="
        "True，或在 softmax 之前把对角线上方的得分设为 -inf。",
    ),
    "missing_padding": ("No padding mask reaches this call.", "这次调用没有收到填充掩码。"),
    "missing_padding.cure": (
        "Fill the scores of the padding's keys with -inf before the softmax, or pass "
        "key_padding_mask.",
        "在 softmax 之前把填充键的得分设为 -inf，或传入 key_padding_mask。",
    ),
    "missing_cross": (
        "Cross-attention does not mask the source's padding.",
        "交叉注意力没有遮住源序列的填充。",
    ),
    "missing_cross.cure": (
        "Pass the source's padding mask here too. In torch's Transformer it is "
        "memory_key_padding_mask.",
        "这里也要传入源序列的填充掩码；在 torch 的 Transformer 中，它是 memory_key_padding_mask。",
    ),
    "missing_here": (
        "Other layers get the mask, and this one does not.",
        "其他层都有掩码，只有这里没有。",
    ),
    "missing_here.cure": ("Pass the mask to every layer.", "把掩码传给每一层。"),
    "off_by_one": (
        "The triangle is off by one, so each position sees the next.",
        "三角形错开了一格，每个位置都能看到下一个。",
    ),
    "off_by_one.cure": (
        "Allow tril(diagonal=0), or block triu(diagonal=1).",
        "允许的格子用 tril(diagonal=0)，遮住的格子用 triu(diagonal=1)。",
    ),
    "flipped": (
        "The triangle is flipped: the past is masked, and the future visible.",
        "三角形方向反了：遮住的是过去，看到的是未来。",
    ),
    "flipped.cure": (
        "Use tril in place of triu or the reverse, or drop a transpose. Rows are queries.",
        "把 tril 与 triu 对调，或去掉多余的转置。行是查询。",
    ),
    "inverted": (
        "The mask is inverted. True means allowed in scaled_dot_product_attention, but blocked in"
        " MultiheadAttention and masked_fill.",
        "掩码反了。True 在 scaled_dot_product_attention 中表示"
        "允许，在 MultiheadAttention 和 masked_fill 中却表示遮住"
        "。",
    ),
    "inverted.cure": ("Pass ~mask.", "传入 ~mask。"),
    "zero_one": (
        "The mask holds 0 and 1 and was added to the scores, which hides nothing.",
        "掩码由 0 和 1 组成，又被加到了得分上，这遮不住任何东西。",
    ),
    "zero_one.cure": (
        "Pass a bool mask, or one of 0 and -inf.",
        "改用 bool 掩码，或由 0 和 -inf 组成的掩码。",
    ),
    "small_fill": (
        "Masked scores are filled with a number that is not low enough, such as 0 or 1e-9.",
        "被遮住的得分填入的数不够小，例如 0 或 1e-9。",
    ),
    "small_fill.cure": ("Fill them with -inf.", "改为填入 -inf。"),
    "multiplied": (
        "The scores are multiplied by the mask, and a score of 0 still gets weight.",
        "得分与掩码相乘，而得分为 0 的格子仍会得到权重。",
    ),
    "multiplied.cure": (
        "Use scores.masked_fill(mask == 0, -inf).",
        "改用 scores.masked_fill(mask == 0, -inf)。",
    ),
    "result_unused": (
        "The scores are masked, but the softmax gets the unmasked ones.",
        "得分加了掩码，传给 softmax 的却是原来的得分。",
    ),
    "result_unused.cure": (
        "masked_fill returns a new tensor. Assign it: scores = scores.masked_fill(...).",
        "masked_fill 返回的是新张量，要赋值：scores = scores.masked_fill(...)。",
    ),
    "after_softmax": (
        "The mask is applied after the softmax, so masked scores still count in its sum.",
        "掩码加在了 softmax 之后，被遮住的得分仍计入分母。",
    ),
    "after_softmax.cure": (
        "Fill the scores with -inf before the softmax.",
        "在 softmax 之前把得分设为 -inf。",
    ),
    "wrong_axis": ("The softmax does not run over the keys.", "softmax 不是沿着键的方向做的。"),
    "wrong_axis.cure": (
        "Take it over the axis that is then summed over, usually dim=-1.",
        "沿着随后被求和的那一维做，通常是 dim=-1。",
    ),
    "queries_masked": (
        "The padding mask is laid along the queries, not the keys.",
        "填充掩码加在了查询上，而不是键上。",
    ),
    "queries_masked.cure": (
        "Shape it as (B, 1, 1, T), not (B, 1, T, 1).",
        "把形状改为 (B, 1, 1, T)，而不是 (B, 1, T, 1)。",
    ),
    "wrong_item": (
        "Heads get the padding mask of another item of the batch.",
        "有些头用的是批次中另一个样本的填充掩码。",
    ),
    "wrong_item.cure": (
        "Use repeat_interleave(heads, dim=0) in place of repeat, or shape the mask as (B, 1, 1, "
        "T).",
        "用 repeat_interleave(heads, dim=0) 代替 repeat，或把掩码的形状改为 (B, 1, 1, T)。",
    ),
    "partly_causal": ("The mask hides only a part of the future.", "掩码只遮住了一部分未来。"),
    "partly_causal.cure": ("Combine it with a causal mask by &.", "用 & 把它与因果掩码合并。"),
    "partly_padding": (
        "The mask hides only a part of the padding, or other positions.",
        "掩码只遮住了一部分填充，或者遮错了位置。",
    ),
    "partly_padding.cure": (
        "Check how it is made, such as < against <=, and the padding's id.",
        "检查掩码的生成方式，例如 < 与 <=，以及填充的 id。",
    ),
    "batch_first": (
        "Attention runs across the batch, not across time.",
        "注意力是沿着批次方向做的，而不是时间方向。",
    ),
    "batch_first.cure": (
        "Build torch's layers with batch_first=True. If your input really is (T, B, ...), pass "
        "batch_first=False to this check.",
        "构造 torch 的层时加上 batch_first=True。若输入确实是 (T, B"
        ", ...)，请给本检查传入 batch_first=False。",
    ),
    "empty_row": (
        "Every key of a row is masked, and the softmax of such a row is 0/0. Padding on the left "
        "under a causal mask does that.",
        "某一行的键全被遮住，这样的行做 softmax 得到 0/0。左侧填充加上因果掩码就会这样。",
    ),
    "empty_row.cure": (
        "Let every position see itself, or set the weights of such rows to 0.",
        "让每个位置都能看到自己，或把这些行的权重置为 0。",
    ),
    "not_finite": (
        "NaN first appears here, and not from an empty row. Look for 0 * inf, a division by 0, or"
        " an overflow in half precision.",
        "NaN 最先出现在这里，且不是由空行引起的。请留意 0 * inf、除以 0 或半精度溢出。",
    ),
    "not_finite.cure": (
        "Mask with masked_fill, not by multiplying, and check the inputs and the weights.",
        "用 masked_fill 而不是乘法来加掩码，并检查输入和权重。",
    ),
    "norm": (
        "This normalisation takes its statistics across time or the batch.",
        "这个归一化的统计量跨越了时间或批次。",
    ),
    "norm.cure": (
        "Normalise each position by itself, as LayerNorm over the last axis does.",
        "对每个位置单独归一化，例如只沿最后一维的 LayerNorm。",
    ),
    "convolution": (
        "This convolution or pooling reads neighbours that it should not.",
        "这个卷积或池化读到了不该读的相邻位置。",
    ),
    "convolution.cure": (
        "For a causal one, pad on the left only. For padding, set its vectors to 0 first.",
        "因果卷积只在左侧补齐；对于填充，先把它的向量置为 0。",
    ),
    "recurrence": (
        "This recurrent layer reads backwards, or through the padding.",
        "这个循环层是反向读的，或者读过了填充。",
    ),
    "recurrence.cure": (
        "For a causal model, use one direction. For padding, use pack_padded_sequence.",
        "因果模型只能用单向；对于填充，请使用 pack_padded_sequence。",
    ),
    "beside": (
        "Code beside attention mixes positions, such as a mean, a maximum or a reshape over time.",
        "注意力之外的代码混合了不同位置，例如沿时间方向取均值、取最大值或 reshape。",
    ),
    "beside.cure": (
        "Leave padding and later positions out of it. If this output is meant to depend on them, "
        "choose another with output=.",
        "不要把填充和后面的位置算进去。若这个输出本就应当依赖它们，请用 output= 另选一个。",
    ),
    "length": (
        "The padding is counted, as by a mean that divides by the padded length, or by attention "
        "to zeroed vectors.",
        "填充被计入了数量，例如求均值时除以补齐后的长度，或者注意力落在了置零的向量上。",
    ),
    "length.cure": (
        "Divide by the number of real tokens, and mask padding in attention even if its vectors "
        "are 0.",
        "除以真实词元的个数；即使填充的向量是 0，也要在注意力中遮住它。",
    ),
}


def say(key: str, language: str) -> str:
    return _WORDS[key][language == "zh"]
