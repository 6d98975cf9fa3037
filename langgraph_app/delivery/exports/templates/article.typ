// An article on A4. pdf.py makes the data.

#import "common.typ": *

#let wash = rgb("#f4f3ee")
#let margin = 80pt
#let measure-width = 210mm - 2 * margin
#let sans = sans(data.language)
#let fitted(body) = layout(size => breaking(size.width, body))

#set document(
  title: data.metadata.title,
  author: data.metadata.author,
  description: data.metadata.description,
  keywords: data.metadata.keywords,
)
#set page(
  paper: "a4",
  margin: (x: margin, y: 72pt),
  footer: context align(center, text(8.5pt, soft, font: sans, counter(page).display())),
)
#set text(
  font: if data.serif { ("Libertinus Serif", ..sans) } else { sans },
  size: if data.serif or data.right_to_left { 12pt } else { 10.5pt },
  fill: ink,
  lang: data.language,
  dir: if data.right_to_left { rtl } else { ltr },
  // PDF readers reverse the letters of a right-to-left ligature.
  ligatures: not data.right_to_left,
  top-edge: 0.8em,
  bottom-edge: -0.2em,
)
#set par(leading: if data.serif { 0.38em } else { 0.65em }, spacing: 1.15em)
#set list(tight: false, indent: 6pt, body-indent: 8pt, spacing: 0.7em, marker: text(soft)[•])
#set enum(tight: false, indent: 2pt, body-indent: 8pt, spacing: 0.7em)
#set figure(numbering: none)

#show title: set text(24pt, font: sans)
#show title: set par(leading: 0.3em)
#show title: set block(below: 24pt)
#show heading: set text(11.5pt, font: sans)
#show heading: set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 1): set text(14.5pt)
// In a show rule, since a bookmark can take only plain text from a heading's body.
#show heading: breaking.with(measure-width)
#show link: set text(accent)
#show raw: set text(font: ("DejaVu Sans Mono", ..sans), dir: ltr)
#show figure.caption: set text(9pt, soft, font: sans)
#show figure.caption: set align(start)
#show figure: set block(breakable: true, spacing: 18pt)
#show emph: body => {
  // These scripts have no italic.
  show regex("[\\p{L}--[\\p{Latin}\\p{Greek}\\p{Cyrillic}]][^\\s\\p{Latin}]*"): set text(weight: 700)
  body
}

#let span(part) = {
  if "cites" in part {
    let marker = text(0.68em, accent, font: sans, baseline: -0.38em, "[" + str(part.cites) + "]")
    return if part.linked { link(label("ref-" + str(part.cites)), marker) } else { marker }
  }
  let body = if part.code { raw(part.text) } else { [#part.text] }
  if "strong" in part.marks { body = strong(body) }
  if "emphasis" in part.marks { body = emph(body) }
  if part.url == "" { body } else { link(part.url, body) }
}

// `breaking` sees one span at a time, so a long word of several may also break between them.
#let spans(parts) = {
  let words = parts.map(part => part.at("text", default: " ")).join(default: "")
  parts.map(span).join(if words.contains(long-word(40)) { box() }, default: [])
}

// `indent` is how much narrower than the page's text the line is.
#let prose(parts, indent: 0pt) = breaking(measure-width - indent, spans(parts))

#let panel(body) = block(width: 100%, fill: wash, inset: 12pt, radius: 2pt, body)

#let data-table(part) = {
  let columns = part.header.len()
  let size = if columns <= 5 { 9.5 } else { calc.max(4, 12 - columns * 0.55) }
  set text(size * 1pt, font: sans)
  set par(leading: 0.4em)
  let cell(parts) = fitted(spans(parts))
  let names = part.header.map(name => strong(cell(name)))
  block(spacing: 18pt, table(
    columns: columns,
    align: start,
    inset: (x: calc.min(8, 40 / columns) * 1pt, y: 7pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + ink } else { 0.5pt + rule }, top: none),
    ..if part.repeat_header { (table.header(..names),) } else { names },
    table.hline(stroke: 0.8pt + ink),
    ..part.rows.join(default: ()).map(cell),
  ))
}

#let picture(part) = {
  let scale = calc.min(measure-width / part.width, 480pt / part.height, 0.75pt)
  figure(
    block(sticky: true, image(part.file, alt: part.alt, width: part.width * scale)),
    caption: if part.text != () { prose(part.text) },
  )
}

#let show-block(part) = {
  if part.kind == "table" {
    data-table(part)
  } else if part.kind == "code" {
    set text(10.5pt, dir: ltr)
    panel(align(left, fitted(raw(part.code, block: true))))
  } else if part.kind == "list" {
    list(..part.items.map(prose.with(indent: 30pt)))
  } else if part.kind == "steps" {
    enum(..part.items.map(prose.with(indent: 40pt)))
  } else if part.kind == "subheading" {
    heading(level: 2, spans(part.text))
  } else if part.kind == "quote" {
    panel(quote(block: true, prose(part.text, indent: 50pt)))
  } else if part.kind == "figure" {
    picture(part)
  } else {
    par(prose(part.text))
  }
}

#let reference(entry) = enum.item(entry.number, {
  [#metadata(none)#label("ref-" + str(entry.number))]
  prose(entry.text, indent: 40pt)
  if entry.address != () [ #text(dir: ltr, prose(entry.address, indent: 40pt))]
})

#if data.title != () { title(prose(data.title)) }

#if data.contents != none {
  set text(10pt, font: sans)
  // The mark keeps the page number at the line's end after a word of the other direction.
  let mark = if data.right_to_left { "\u{200f}" } else { "\u{200e}" }
  show outline.entry: entry => block(spacing: 7pt, link(entry.element.location(), text(ink, {
    breaking(measure-width - 30pt, entry.body())
    [#mark #box(width: 1fr, text(rule, entry.fill)) #entry.page()]
  })))
  block(width: 100%, stroke: (y: 0.5pt + rule), inset: (y: 12pt), below: 20pt, {
    block(below: 10pt, strong(data.contents))
    outline(title: none, depth: 1)
  })
}

#for section in data.sections {
  if section.heading != () { heading(spans(section.heading)) }
  for part in section.blocks { show-block(part) }
}

#for disclosure in data.disclosures {
  panel(par(text(9.5pt, font: sans, prose(disclosure, indent: 24pt))))
}

#if data.references != () {
  heading(outlined: false, bookmarked: true, data.references_label)
  set text(9pt, soft, font: sans)
  enum(..data.references.map(reference))
}
