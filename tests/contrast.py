"""WCAG's measure of how well one colour reads on another."""


def contrast(*colours):
    """Of two (red, green, blue), each from 0 to 255."""

    def luminance(colour):
        linear = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour)
        return sum(a * b for a, b in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)
