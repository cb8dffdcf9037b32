#let ink = rgb("#1d2733")
#let muted = rgb("#56606c")
#let accent = rgb("#14527d")
#let side-margin = 2.1cm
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

#let is-subhead(row) = row.len() > 1 and row.slice(1).all(cell => cell == "")

// The width of the widest text. Only the longest few are measured, as a table may have thousands.
#let widest(texts, shown) = calc.max(0pt, ..texts.dedup().sorted(key: one => -one.len()).slice(0, calc.min(8, texts.dedup().len())).map(one => measure(shown(one)).width))

// What each column needs so that no word prints over the next, and what it would like so that nothing wraps.
#let column-needs(content, size, padding) = {
  let rows = content.rows.filter(row => not is-subhead(row))
  let plain(one) = text(size: size, number-width: "tabular", one)
  let bold(one) = plain(strong(one))
  let words(texts) = texts.map(one => one.split()).flatten().map(word => word.clusters().slice(0, calc.min(25, word.clusters().len())).join())
  let over = content.spans.map(((title, width)) => (widest(words((title,)), bold) / width,) * width).flatten()
  content.header.enumerate().map(((at, title)) => {
    let cells = rows.map(row => row.at(at))
    // A short cell, such as an interval, stays on one line.
    let unbroken = cells.filter(cell => cell.clusters().len() < 20) + words(cells.filter(cell => cell.clusters().len() >= 20))
    let least = calc.max(widest(unbroken, plain), widest(words((title,)), bold), over.at(at, default: 0pt)) + 2 * padding + 0.5pt
    (least: least, most: calc.max(least, widest(cells, plain) + 2 * padding, widest((title,), bold) + 2 * padding))
  })
}

// Columns share the room as in a browser. Where even single words would not fit, the whole table shrinks.
#let fitted(needs, room) = {
  let (least, most) = (needs.map(one => one.least).sum(), needs.map(one => one.most).sum())
  let share = if most > least { calc.clamp((room - least) / (most - least), 0, 1) } else { 0 }
  let spare = calc.max(room - most, 0pt) / needs.len()
  (scale: calc.min(room / least, 1), columns: needs.map(one => (one.least + share * (one.most - one.least) + spare).pt() * 1fr))
}

#let data-table(content) = {
  let count = content.header.len()
  let header = content.spans.map(((title, width)) => table.cell(
    colspan: width, align: center + bottom, stroke: if title != "" { (bottom: 0.4pt + muted) }, strong(title),
  )) + content.header.map(title => table.cell(align: bottom, strong(title)))
  let rows = content.rows.map(row => if is-subhead(row) {
    // As a header, it stays on the page of the rows that it names.
    table.header(level: 2, repeat: false, table.cell(colspan: count, inset: (top: 6pt), strong(row.first())))
  } else { row })
  let heads = if content.spans == () { 1 } else { 2 }
  let toned = content.at("tones", default: none)
  let in-body(y) = y >= heads and y < heads + rows.len()
  let stripe(y) = if in-body(y) and calc.odd(y - heads) { luma(246) }
  let tone(x, y) = if toned != none and in-body(y) { tones.at(toned.at(y - heads).at(x), default: none) }
  let long = rows.len() > 14 or content.rows.flatten().map(str.len).sum(default: 0) > 2000
  let rule = table.hline(stroke: 0.7pt + muted)
  let note = align(left, text(size: 8.5pt, fill: muted, number-width: auto, content.note))
  // A footer never splits, so the note of a table that runs over pages shares one with the last row.
  let footed = long and content.note != "" and not is-subhead(content.rows.last())
  let body = if footed {
    let last = table.footer(repeat: false, ..rows.last(), rule, table.cell(colspan: count, inset: (x: 0pt, top: 6pt), note))
    (..rows.slice(0, -1).flatten(), last)
  } else { (..rows.flatten(), rule) }
  let (size, padding) = if count > 7 { (8.5pt, 4pt) } else { (9.5pt, 7pt) }
  show figure: set block(breakable: long)
  show figure.caption: set block(sticky: true)
  show figure.caption: strong
  figure(kind: table, caption: content.caption, context {
    let (scale, columns) = fitted(column-needs(content, size, padding), page.width - 2 * side-margin)
    set text(size: size * scale, number-width: "tabular")
    table(
      columns: columns, inset: (x: padding * scale, y: 3.4pt), stroke: none,
      align: (x, y) => if x < content.text_columns { left } else if toned != none { center } else { right },
      fill: (x, y) => if tone(x, y) == none { stripe(y) } else { tone(x, y).lighten(72%) },
      table.header(..header, rule), ..body,
    )
    if content.note != "" and not footed { block(above: 0.6em, width: 100%, note) }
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
