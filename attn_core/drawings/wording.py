"""The words inside figures, in English and Chinese."""

from ..text.language import Language
from ..text.tokens import Axis
from ..trace import Trace
from ..trace.future import opened_in

# %{y} is the query, %{x} the key and %{z} the cell's value; Plotly fills them in.
_WORDS = {
    "query": ("Query: who is looking", "查询（Query）：谁在看"),
    "query.cross": ("Query: read → produced", "查询：读入 → 生成"),
    "key": ("Key: who is looked at", "键（Key）：谁被看"),
    "weights": (
        "%{y} gives <b>%{z:.1%}</b><br>of its attention to %{x}",
        "%{y} 把 <b>%{z:.1%}</b> 的注意力<br>给了 %{x}",
    ),
    "difference": (
        "%{y} attends to %{x}<br><b>%{z:+.1%}</b> against the first panel",
        "%{y} 对 %{x} 的注意力<br>与第一栏相比 <b>%{z:+.1%}</b>",
    ),
    "scores": (
        "The score of %{y}<br>for %{x} is <b>%{z:.2f}</b>",
        "%{y} 对 %{x}<br>的得分是 <b>%{z:.2f}</b>",
    ),
    "effect": (
        "If %{y} cannot see %{x},<br>the prediction moves by <b>%{z:+.2%}</b>",
        "若 %{y} 看不到 %{x}，<br>预测变化 <b>%{z:+.2%}</b>",
    ),
    "shift": (
        "If %{y} cannot see %{x},<br>the prediction moves by <b>%{z:+.3f}</b>",
        "若 %{y} 看不到 %{x}，<br>预测变化 <b>%{z:+.3f}</b>",
    ),
    "cannot": ("%{y} cannot see %{x}:", "%{y} 看不到 %{x}："),
    "RULE": ("the mask rules this pair out", "掩码不允许这一对"),
    "FUTURE": ("it comes later, and the future is masked", "它在后面，而未来被遮住了"),
    "HIDDEN": ("the mask hides it from every token", "掩码对所有词元隐藏了它"),
    "WINDOW": ("it is outside the window around p", "它在 p 周围的窗口之外"),
    "PADDING_KEY": ("padding is taken out (key masking)", "填充被排除在外（键掩码）"),
    "PADDING_QUERY": ("a padding row is zeroed (query masking)", "填充行被清零（查询掩码）"),
    "EMPTY_ROW": ("its row has no key left, so it is all 0", "这一行没有可看的键，权重全为 0"),
    "empty_row": ("no key: all 0", "无键可看：全为 0"),
    "unknown": ("unknown to the model", "模型不认识"),
    "masked": ("masked", "被遮住"),
    "legend.weights": ("Attention weight", "注意力权重"),
    "legend.difference": ("Change from panel 1", "与第一栏之差"),
    "legend.scores": ("Score", "得分"),
    **dict.fromkeys(("legend.effect", "legend.shift"), ("Effect of the cut", "切断的影响")),
    "rank": ("choice {}", "第 {} 候选"),
    "layer": ("Layer", "层"),
    "head": ("Head", "头"),
    "place": ("Layer %{y}, head %{x}", "第 %{y} 层，第 %{x} 头"),
    "moves": ("The prediction moves by", "预测变化"),
    "attention": ("Attention", "注意力"),
    "rollout": ("Rollout", "Rollout"),
    "leave-one-out": ("Leave-one-out", "逐词删除"),
    "integrated-gradients": ("Integrated gradients", "积分梯度"),
    "random": ("Random order", "随机顺序"),
    "deleted": ("Words deleted", "删去的词数"),
    "probability": ("Probability of the class", "该类别的概率"),
    "dimension": ("dimension", "维度"),
    "soft": ("soft", "软注意力"),
    "hard": ("hard", "硬注意力"),
    "legend.hatched": (" (hatched: masked)", "（斜线：被遮住）"),
    "map.encoder": ("Encoder self-attention", "编码器自注意力"),
    "map.decoder": ("Causal decoder self-attention", "因果解码器自注意力"),
    "map.decoder.open": ("Decoder self-attention", "解码器自注意力"),
    "sees_future": ("the decoder sees the future", "解码器看到了未来"),
    "map.cross": ("Encoder-decoder attention", "编码器-解码器注意力"),
    "map.pooling": ("Pooling", "池化"),
    "at.layer": ("layer {}", "第 {} 层"),
    "at.head": ("head {}", "第 {} 头"),
    "at.mean": ("mean of heads", "各头平均"),
    "at.rollout": ("rollout", "rollout"),
    "at.norms": ("norm-weighted", "按范数加权"),
    "effects.zero": ("The effect of muting each head", "屏蔽每个头的影响"),
    "effects.mean": (
        "The effect of giving each head its mean output",
        "把每个头的输出换成均值的影响",
    ),
    "effects.patch": ("The effect of patching each head", "替换每个头的输出的影响"),
    "sweep.title": ("The effect of a cut, by layer", "在不同层切断的影响"),
    "sweep.layers": ("Cut only in these layers", "只在这些层切断"),
    "links.title": ("The effect of cutting each link", "切断每条连接的影响"),
    "metric.probability": ("Probability", "概率"),
    "metric.logits": ("Logit difference", "Logit 之差"),
    "metric.log-probability": ("The target's mean log-probability", "目标文本的平均对数概率"),
    "metric.fit": ("The target's mean probability", "目标文本的平均概率"),
    "metric.score": ("Score", "得分"),
    "metric.before": ("{}: {} without any change", "{}：不作改动时为 {}"),
    "true": ("The file's label", "文件中的标签"),
    "predicted": ("Predicted", "预测"),
    "confusion.title": ("Confusion matrix", "混淆矩阵"),
    "confusion": (
        "Labelled %{y}, predicted %{x}:<br><b>%{customdata:,}</b>, or %{z:.1%} of the row",
        "标签为 %{y}，预测为 %{x}：<br><b>%{customdata:,}</b> 条，占本行的 %{z:.1%}",
    ),
    "lift.title": ("Words that draw attention: {}", "最吸引注意力的词：{}"),
    "lift": (
        "%{y}: <b>%{x:.2f} ×</b> an even share<br>Occurrences: %{customdata:,}",
        "%{y}：平均份额的 <b>%{x:.2f} 倍</b><br>出现 %{customdata:,} 次",
    ),
    "viewer.save": ("Save as HTML", "保存为 HTML"),
    "viewer.about": (
        "Click a small map to open that head. Point at a cell for its weight.",
        "点击小图打开对应的头；指向格子查看权重。",
    ),
    "viewer.cut": (
        "The large map shows only the first {} tokens. ac.plot.heatmap draws all of them.",
        "大图只显示前 {} 个词元；ac.plot.heatmap 可以画出全部。",
    ),
    "cut": (
        "only the first {:,} of {:,} characters were read",
        "只读了前 {:,} 个字符，共 {:,} 个",
    ),
    "without_special": ("special tokens hidden ({:.0%})", "已隐藏特殊词元（占 {:.0%}）"),
    "first": ("first panel", "第一栏"),
}


def say(key: str, language: Language) -> str:
    return _WORDS[key][language == "zh"]


def how_made(trace: Trace, language: Language) -> str:
    """What could mislead comes first, since a narrow figure shortens this line."""
    caveats = cut(trace.source, language)
    caveats += [say("sees_future", language)] * (opened_in(trace) is not None)
    return " · ".join([*caveats, trace.model, *trace.intervention.changes()])


def map_title(trace: Trace, name: str, language: Language) -> str:
    opened = name == "decoder" and opened_in(trace) is not None
    return say(f"map.{name}" + ".open" * opened, language)


def cut(source: Axis, language: Language) -> list[str]:
    return [say("cut", language).format(source.characters_read, len(source.text))] * source.cut
