"""Two solutions of each exercise, and edits that put a mistake into the first."""

IMPORTS = "import math\nimport torch\n"

FIRST = {
    "softmax": """
def masked_softmax(scores, allowed):
    weights = scores.masked_fill(~allowed, -math.inf).softmax(-1)
    return weights.nan_to_num()
""",
    "dot_product": """
def dot_product_attention(q, k, v):
    return (q @ k.mT / math.sqrt(q.shape[-1])).softmax(-1) @ v
""",
    "pooling": """
def attention_pooling(h, w, real):
    alpha = (h.tanh() @ w).masked_fill(~real, -math.inf).softmax(1)
    return torch.tanh((alpha[..., None] * h).sum(1))
""",
    "heads": """
def multi_head_attention(x, w_q, w_k, w_v, w_o, heads):
    B, T, C = x.shape
    q, k, v = ((x @ w).view(B, T, heads, -1).transpose(1, 2) for w in (w_q, w_k, w_v))
    y = (q @ k.mT / math.sqrt(C // heads)).softmax(-1) @ v
    return y.transpose(1, 2).reshape(B, T, C) @ w_o
""",
    "causal": """
def causal_attention(q, k, v, real):
    T = q.shape[2]
    seen = torch.ones(T, T).tril().bool() & real[:, None, None]
    scores = (q @ k.mT / math.sqrt(q.shape[-1])).masked_fill(~seen, -math.inf)
    return scores.softmax(-1).nan_to_num() @ v
""",
    "rotary": """
def rotary_positions(x, start):
    T, D = x.shape[-2:]
    angle = torch.outer(start + torch.arange(T), 10000 ** (-2 * torch.arange(D // 2) / D))
    a, b = x[..., 0::2], x[..., 1::2]
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([a * cos - b * sin, a * sin + b * cos], -1).flatten(-2)
""",
    "cache": """
def cached_attention(q, k, v, past_k, past_v):
    keys, values = torch.cat([past_k, k], 2), torch.cat([past_v, v], 2)
    K, V = (it.repeat_interleave(q.shape[1] // k.shape[1], 1) for it in (keys, values))
    seen = torch.ones(q.shape[2], K.shape[2]).tril(past_k.shape[2]).bool()
    scores = (q @ K.mT / math.sqrt(q.shape[-1])).masked_fill(~seen, -math.inf)
    return scores.softmax(-1) @ V, keys, values
""",
    "tiled": """
def add_tile(top, total, mixed, scores, v):
    new = torch.maximum(top, scores.amax(-1, keepdim=True))
    shrink, p = (top - new).exp(), (scores - new).exp()
    return new, total * shrink + p.sum(-1, keepdim=True), mixed * shrink + p @ v
""",
}

SECOND = {
    "softmax": """
def masked_softmax(scores, allowed):
    e = (scores - scores.max(-1, keepdim=True).values).exp() * allowed
    return e / e.sum(-1, keepdim=True).clamp(min=1e-30)
""",
    "dot_product": """
def dot_product_attention(q, k, v):
    q *= q.size(3) ** -0.5
    weights = torch.softmax(torch.einsum("bhid,bhjd->bhij", q, k), 3)
    return torch.einsum("bhij,bhjd->bhid", weights, v), weights
""",
    "pooling": """
def attention_pooling(h, w, real):
    sentences = [states[keep] for states, keep in zip(h, real)]
    return torch.stack([torch.softmax(s.tanh().mv(w), 0) @ s for s in sentences]).tanh()
""",
    "heads": """
def multi_head_attention(x, w_q, w_k, w_v, w_o, heads):
    parts = []
    for a, b, c in zip(w_q.chunk(heads, 1), w_k.chunk(heads, 1), w_v.chunk(heads, 1)):
        parts.append(torch.softmax(x @ a @ (x @ b).mT / a.shape[1] ** 0.5, 2) @ x @ c)
    return torch.cat(parts, 2) @ w_o
""",
    "causal": """
def causal_attention(q, k, v, real):
    at = torch.arange(real.shape[1])
    seen = ((at[:, None] >= at) & real.unsqueeze(1)).unsqueeze(1)
    return (torch.where(seen, q @ k.mT * k.size(-1) ** -0.5, -1e9).softmax(3) * seen) @ v
""",
    "rotary": """
def rotary_positions(x, start):
    rates = torch.exp(-math.log(10000) * torch.arange(0, x.size(3), 2).double() / x.size(3))
    turns = torch.exp(1j * torch.arange(start, start + x.size(2))[:, None] * rates)
    pairs = torch.view_as_complex(x.double().unflatten(3, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(3)
""",
    "cache": """
def cached_attention(q, k, v, past_k, past_v):
    grouped, rows = q.unflatten(1, (k.size(1), -1)), []
    for t in range(q.size(2)):
        past_k = torch.cat([past_k, k[:, :, t : t + 1]], 2)
        past_v = torch.cat([past_v, v[:, :, t : t + 1]], 2)
        weights = torch.softmax(grouped[:, :, :, t] @ past_k.mT / q.size(3) ** 0.5, -1)
        rows.append((weights @ past_v).flatten(1, 2))
    return [torch.stack(rows, 2), past_k, past_v]
""",
    "tiled": """
def add_tile(top, total, mixed, scores, v):
    for j in range(scores.size(-1)):
        score = scores[..., j, None]
        old, top = top, torch.where(score > top, score, top)
        total = total * torch.exp(old - top) + torch.exp(score - top)
        mixed = mixed * torch.exp(old - top) + torch.exp(score - top) * v[:, :, None, j]
    return top, total, mixed
""",
}

# The exercise, the cause, and what replaces what.
MISTAKES = [
    ("softmax", "empty_row", ".nan_to_num()", ""),
    ("softmax", "empty_row_even", "-math.inf", "-1e9"),
    ("softmax", "zero_score", "-math.inf", "1e-9"),
    ("softmax", "inverted", "~allowed", "allowed"),
    ("softmax", "wrong_axis", "softmax(-1)", "softmax(1)"),
    ("softmax", "mask_ignored", ".masked_fill(~allowed, -math.inf)", ""),
    ("dot_product", "no_scale", " / math.sqrt(q.shape[-1])", ""),
    ("dot_product", "wrong_scale", "math.sqrt", ""),
    ("dot_product", "wrong_axis", "softmax(-1)", "softmax(-2)"),
    ("dot_product", "k_for_v", "@ v", "@ k"),
    ("dot_product", "q_k_swapped", "q @ k", "k @ q"),
    ("dot_product", "returns_no_tensor", "return", ""),
    ("dot_product", "detached", "@ v", "@ v.detach()"),
    ("dot_product", "unknown", "@ v", "@ v + 1"),
    ("pooling", "scores_without_tanh", "h.tanh()", "h"),
    ("pooling", "pools_tanh", "* h", "* h.tanh()"),
    ("pooling", "no_last_tanh", "torch.tanh", ""),
    ("pooling", "plain_mean", "@ w", "@ w * 0"),
    ("pooling", "wrong_axis", "softmax(1)", "softmax(0)"),
    ("pooling", "mask_ignored", ".masked_fill(~real, -math.inf)", ""),
    ("heads", "split_by_view", "view(B, T, heads, -1).transpose(1, 2)", "view(B, heads, T, -1)"),
    ("heads", "merged_by_view", "y.transpose(1, 2)", "y"),
    ("heads", "wrong_scale", "C // heads", "C"),
    ("heads", "no_w_o", " @ w_o", ""),
    ("heads", "one_head", "    B, T", "    heads = 1\n    B, T"),
    ("causal", "missing_causal", ".tril()", ""),
    ("causal", "flipped", "tril", "triu"),
    ("causal", "off_by_one", "tril()", "tril(1)"),
    ("causal", "hides_itself", "tril()", "tril(-1)"),
    ("causal", "missing_padding", " & real[:, None, None]", ""),
    ("causal", "queries_masked", "None, None]", "None, :, None]"),
    ("causal", "empty_row", ".nan_to_num()", ""),
    ("causal", "empty_row_even", "-math.inf", "-1e9"),
    ("rotary", "start_ignored", "start + ", ""),
    ("rotary", "exponent_halved", "-2 * ", "-"),
    ("rotary", "turned_backwards", "angle.sin()", "-angle.sin()"),
    ("rotary", "pairs_not_rejoined", "], -1)", "], -2)"),
    ("cache", "triangle_top_left", "tril(past_k.shape[2])", "tril()"),
    ("cache", "group_order", "repeat_interleave(q.shape[1] // k.shape[1], 1)", "repeat(1,3,1,1)"),
    ("cache", "past_dropped", "V, keys, values", "V, k, v"),
    ("cache", "cache_repeated", "V, keys, values", "V, K, V"),
    ("cache", "no_scale", " / math.sqrt(q.shape[-1])", ""),
    ("tiled", "maximum_of_tile", "maximum(top, ", "clone("),
    ("tiled", "rescaled_upwards", "top - new", "new - top"),
    ("tiled", "total_not_rescaled", "total * shrink", "total"),
    ("tiled", "mixed_not_rescaled", "mixed * shrink", "mixed"),
    ("tiled", "neither_rescaled", " * shrink", ""),
]
