// What the article and the charts share. Every string in `data` is shown as it is.

#let data = json(bytes(sys.inputs.data))

#let ink = rgb("#1f2328")
#let soft = rgb("#59626c")
#let rule = rgb("#d9dce1")
#let accent = rgb("#1d5c8c")

// In order of preference. Typst goes on to any other installed font.
#let sans(language) = {
  let region = (ja: "JP", ko: "KR").at(language, default: "SC")
  let scripts = ("Devanagari", "Hebrew", "Thai", "CJK " + region)
  // Unlike Noto Sans Arabic, Naskh gives each letter a glyph, so copied text keeps its order.
  ("Noto Sans", "Noto Naskh Arabic", ..scripts.map(name => "Noto Sans " + name), "DejaVu Sans Mono")
}

// Typst already breaks between the words of the scripts that have no spaces.
#let long-word(letters) = regex(
  "[^\\s\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Thai}]{" + str(letters) + ",}",
)

// Typst lets a word that is wider than its line run off the page. Here it may break anywhere.
#let breaking(width, body) = context {
  let fewest = calc.max(2, calc.floor(width / text.size))
  show long-word(fewest): word => context {
    if measure(word).width <= width { word } else { word.text.clusters().join(box()) }
  }
  body
}
