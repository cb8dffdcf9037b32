#let ink = rgb("#1d2733")
#let muted = rgb("#56606c")
#let accent = rgb("#14527d")
#let tones = (
  clear: rgb("#1b8a6b"), flag: rgb("#d1491a"), unsure: rgb("#c98a00"), caution: rgb("#c98a00"), info: rgb("#1876b8"),
)

// The Markdown ranks of the headings that the text is under. A section's title counts as “##”.
#let open-headings = state("open-headings", ())

#let panel(tone, body, breakable: false) = block(
  width: 100%, inset: (x: 11pt, y: 9pt), breakable: breakable, above: 0.9em, below: 0.9em,
  fill: tones.at(tone).lighten(91%), stroke: (left: 3pt + tones.at(tone)), body,
)

// A very long word may break anywhere, or it would print over the next column.
#let breakable(body) = {
  show regex("\S{26,}"): word => word.text.clusters().map(box).join()
  body
}

#let data-table(content) = {
  let count = content.header.len()
  let header = content.spans.map(((title, width)) => table.cell(
    colspan: width, align: center + bottom, stroke: if title != "" { (bottom: 0.4pt + muted) }, strong(title),
  )) + content.header.map(title => table.cell(align: bottom, strong(title)))
  let cells = content.rows.map(row => if count > 1 and row.slice(1).all(cell => cell == "") {
    // As a header, it stays on the page of the rows that it names.
    table.header(level: 2, repeat: false, table.cell(colspan: count, inset: (top: 6pt), strong(row.first())))
  } else { row }).flatten()
  let heads = if content.spans == () { 1 } else { 2 }
  let columns = range(count).map(at => if count < 4 and content.text_columns == 1 { 1fr } else { auto })
  // Long text wraps, in a share of the spare width that goes by its length. Otherwise the last text column takes it.
  let filled = content.rows.filter(row => row.slice(1).any(cell => cell != ""))
  let longest = range(content.text_columns).map(at => calc.max(0, ..filled.map(row => row.at(at).len())))
  if count < 10 and calc.max(..longest) > 24 {
    for (at, size) in longest.enumerate() { if size > 14 { columns.at(at) = calc.sqrt(size) * 1fr } }
  } else if count < 10 { columns.at(content.text_columns - 1) = 1fr }
  // Short labels would leave a gulf before the numbers, so the columns then share the width.
  let short(row) = row.all(cell => cell.len() < 16)
  if count < 7 and content.rows.all(short) { columns = (1fr,) * count }
  let toned = content.at("tones", default: none)
  if toned != none { columns = (if content.rows.all(row => row.first().len() < 24) { auto } else { 2fr },) + (1fr,) * (count - 1) }
  let stripe(y) = if y >= heads and calc.odd(y - heads) { luma(246) }
  let tone(x, y) = if toned != none and y >= heads { tones.at(toned.at(y - heads).at(x), default: none) }
  let long = content.rows.len() > 14
  show figure: set block(breakable: long)
  show figure.caption: set block(sticky: true)
  show figure.caption: strong
  figure(kind: table, caption: content.caption, {
    set text(size: if count > 7 { 8.5pt } else { 9.5pt }, number-width: "tabular")
    block(sticky: content.note != "" and not long, table(
      columns: columns, inset: (x: if count > 7 { 5pt } else { 7pt }, y: 3.4pt), stroke: none,
      align: (x, y) => if x < content.text_columns { left } else if toned != none { center } else { right },
      fill: (x, y) => if tone(x, y) == none { stripe(y) } else { tone(x, y).lighten(72%) },
      table.header(..header, table.hline(stroke: 0.7pt + muted)),
      ..cells, table.hline(stroke: 0.7pt + muted),
    ))
    if content.note != "" { block(above: 0.6em, width: 100%, align(left, text(size: 8.5pt, fill: muted, content.note))) }
  })
  v(0.5em)
}

// Charts keep one scale, so that their text is the same size throughout, and shrink only to fit.
#let chart(content) = {
  let pixels = float(content.svg.match(regex("width=\"([\d.]+)\"")).captures.first())
  figure(
    kind: image, caption: content.caption,
    image(bytes(content.svg), format: "svg", alt: content.alt, width: calc.min(pixels * 0.72pt, 16.8cm)),
  )
  v(0.5em)
}

#let renderers = (
  text: content => par(for (at, run) in content.at("runs", default: (content.text,)).enumerate() { if calc.odd(at) { emph(run) } else { run } }),
  heading: content => heading(level: 2, content.text),
  code: content => block(breakable: content.text.len() > 2000, width: 100%, inset: 8pt, fill: luma(246), raw(content.text, block: true)),
  points: content => list(..content.points),
  notice: content => panel(content.tone, {
    set par(spacing: 0.7em)
    par(strong(content.title))
    for point in content.points { par(point) }
  }),
  verdict: content => panel(content.tone, {
    if content.subject != "" { par(text(fill: muted, content.subject)) }
    par(text(size: 14pt, weight: "semibold", content.headline))
    grid(columns: (auto, 1fr), gutter: 0.85em, ..content.facts.map(((label, fact)) => (strong(label), fact)).flatten())
  }),
  table: data-table,
  figure: chart,
)

#let section(content) = {
  heading(level: 1, content.title)
  open-headings.update((2,))
  let kinds = content.blocks.map(part => part.type) + (none,)
  breakable(for (at, part) in content.blocks.enumerate() {
    let shown = renderers.at(part.type)(part)
    // A line that leads into a chart, a table or code stays on its page.
    let leads = part.type == "text" and part.text.len() < 400 and kinds.at(at + 1) in ("figure", "table", "code")
    if leads { block(sticky: true, shown) } else { shown }
  })
  // The answer has the first page to itself. If it runs over, the rest follows on.
  // A marker says where it ends: the break's own position would move with the break, and the layout never settle.
  if content.name == "answer" {
    place([#metadata(none)<answer-end>])
    context if query(selector(<answer-end>).before(here())).last().location().page() == 1 { pagebreak(weak: true) }
  }
}
