"""Tables out, as Markdown or LaTeX. A user's text stays text: no cell becomes a command."""

import re
from collections.abc import Sequence

SUFFIXES = (".md", ".tex")

_NUMBER = re.compile(r"[-–<±\d\s.,%]*")
_SIGNS = "times leq geq neq rightarrow infty"
_LETTERS = "αβγδεζηθικλμνξπρστυφχψωΔΣ"
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Delta Sigma"
)
_LATEX = {each: "\\" + each for each in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\symbol{34}}",  # the text fonts of plain LaTeX have no straight quote
    "`": r"\textasciigrave{}",
    "[": "{[}",  # after \\ or \midrule, [ and * would begin an option
    "*": "{*}",
    "±": r"$\pm$",
    **{sign: f"$\\{name}$" for sign, name in zip("×≤≥≠→∞", _SIGNS.split(), strict=True)},
    **{letter: f"$\\{name}$" for letter, name in zip(_LETTERS, _GREEK.split(), strict=True)},
}

Cells = Sequence[str]


def table_bytes(suffix: str, header: Cells, rows: Sequence[Cells], caption: str = "") -> bytes:
    numeric = [all(map(_NUMBER.fullmatch, column)) for column in zip(*rows, strict=True)]
    lines = (_latex if suffix == ".tex" else _markdown)(header, rows, numeric, caption)
    return ("\n".join(lines) + "\n").encode(errors="replace")


def _markdown(header: Cells, rows: Sequence[Cells], numeric: list[bool], caption: str) -> Cells:
    def escaped(text: str) -> str:
        # : and . are escaped where a reader would make a link of them, and #, + and - where they
        # would begin a block.
        marks = r"[\\`*_\[\]<>|&~$!@]|:(?=//)|(?<=www)\.|^[#+-]"
        return re.sub(marks, r"\\\g<0>", _on_one_line(text))

    rule = ["---:" if is_number else "---" for is_number in numeric]
    cells = [map(escaped, header), rule, *(map(escaped, row) for row in rows)]
    return [*(f"| {' | '.join(row)} |" for row in cells), *["", escaped(caption)] * bool(caption)]


def _latex(header: Cells, rows: Sequence[Cells], numeric: list[bool], caption: str) -> Cells:
    def escaped(text: str) -> str:
        plain = "".join(_LATEX.get(each, each) for each in _on_one_line(text))
        return re.sub("-(?=-)", "-{}", plain)  # or two would become a dash

    head, *body = ("    " + " & ".join(map(escaped, row)) + r" \\" for row in (header, *rows))
    return [
        r"% Needs \usepackage{booktabs,adjustbox}. For Chinese, add ctex and use XeLaTeX.",
        r"\begin{table}",
        r"  \centering",
        *[rf"  \caption{{{escaped(caption)}}}", r"  \smallskip"] * bool(caption),
        r"  \begin{adjustbox}{max width=\linewidth}",
        rf"  \begin{{tabular}}{{{''.join('lr'[each] for each in numeric)}}}",
        *(r"    \toprule", head, r"    \midrule", *body, r"    \bottomrule"),
        r"  \end{tabular}",
        r"  \end{adjustbox}",
        r"\end{table}",
    ]


def _on_one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
