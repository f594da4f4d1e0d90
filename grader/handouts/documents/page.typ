// Renders the blocks of blocks.py, which pdf_renderer.py sends as JSON. Every text is a string, and is never evaluated.
// Typst hashes all that a function captures, so the documents are kept apart from what every function uses.
#let (documents, ..data) = json(bytes(sys.inputs.data))
#let style = data.style
#let is-key = data.part == "key"
#let rule-stroke = 0.5pt + luma(110)
#let shade-color = luma(238)
#let muted-color = luma(70)
#let padding = (x: style.side * 1pt, y: style.above * 1pt)
#let grid-size = 5mm

#set document(title: data.title)
#set text(font: data.fonts, lang: data.language, region: data.region)
#set text(size: if is-key { style.size * 1pt } else { 10pt })
// Thai stacks marks above and below the line.
#set par(leading: if data.language == "th" { 0.85em } else { 0.65em }, spacing: 0.9em)
#set block(spacing: 0.9em)
#set page(paper: if data.page == "a4" { "a4" } else { "us-letter" }, margin: data.margin * 1pt)
#set table(stroke: rule-stroke, inset: padding)
#show heading: set text(size: 1em)

// Draw a vertical line at each of `xs` and a horizontal line at each of `ys`.
#let render-rules(stroke, xs, ys) = curve(
  stroke: stroke,
  ..xs.map(x => (curve.move((x, 0pt)), curve.line((x, ys.last())))).flatten(),
  ..ys.map(y => (curve.move((0pt, y)), curve.line((xs.last(), y)))).flatten(),
)

// Render `label` after a checkbox, or after a radio button unless `allows-multiple`.
#let render-option(label, allows-multiple) = {
  box(width: 0.9em, height: 0.9em, baseline: 0.1em, stroke: 0.7pt, radius: if allows-multiple { 0pt } else { 50% })
  h(0.4em)
  label
}

// Render a table cell: unused, plain text, an answer, a blank or a list of options.
#let render-cell(content) = {
  if content == "" { table.cell(fill: shade-color, none) }
  else if type(content) == str { content }
  else if content.at(0) == "Answer" { if is-key { content.at(1) } else { text(weight: "bold", content.at(1)) } }
  else if content.at(0) == "Blank" { if content.at(2) > 1 { v((2.2 * content.at(2) - 1.5) * 1em) } }
  else {
    let (_, labels, allows-multiple, is-stacked) = content
    let options = labels.map(label => render-option(label, allows-multiple))
    table.cell(align: left + horizon, if is-stacked {
      stack(spacing: 0.9em, ..options.map(par.with(hanging-indent: 1.3em)))
    } else { options.map(box).join(h(1.2em) + sym.zws) })
  }
}

// Render a column's label, with its note below.
#let render-heading((label, note)) = {
  label
  if note != "" { linebreak(); text(fill: muted-color, note) }
}

#let get-alignment(column) = if column == 0 { left + horizon } else { center + horizon }

// Render a table cell by cell.
#let render-cell-table(widths, headings, cells) = table(
  columns: widths, align: (x, _) => get-alignment(x),
  table.header(..headings.map(render-heading).map(table.cell.with(fill: shade-color))), ..cells.map(render-cell),
)

// Render a table of single-line rows with one text per column, at a quarter of the cost of `render-cell-table`.
#let render-column-table(widths, headings, row-count, columns) = {
  let row-height = 0.72 * style.size * 1pt + 2 * padding.y
  let (width, height) = (widths.sum(), row-count * row-height)
  let column-offsets = range(widths.len() + 1).map(index => widths.slice(0, index).sum(default: 0pt))
  block(below: 0pt, width: width, fill: shade-color, stroke: rule-stroke, clip: true, {
    place(render-rules(rule-stroke, column-offsets, (0pt, 200pt)))
    stack(dir: ltr, ..headings.enumerate().map(((index, string)) => align(horizon, block(
      width: widths.at(index), inset: padding, align(get-alignment(index).x, render-heading(string)),
    ))))
  })
  block(above: 0pt, width: width, height: height, {
    set text(top-edge: 0.72em)
    set par(leading: 2 * padding.y)
    place(render-rules(rule-stroke, column-offsets, range(row-count + 1).map(row => row * row-height)))
    for (index, (has-answers, string)) in columns.enumerate() {
      if string.trim() == "" { continue }
      let string = if has-answers and not is-key { text(weight: "bold", string) } else { string }
      let dx = if index == 0 { padding.x } else { column-offsets.at(index) + (widths.at(index) - width) / 2 }
      place(top + get-alignment(index).x, dx: dx, dy: padding.y, string)
    }
  })
}

// Render a titled table whose `body` has either `cells` or `columns`.
#let render-table(title, widths, headings, body) = {
  set text(size: style.size * 1pt)
  let widths = widths.map(width => width * 1pt)
  if title != "" { block(below: 0.5em, text(weight: "bold", title)) }
  if "cells" in body { render-cell-table(widths, headings, body.cells) } else { render-column-table(widths, headings, body.count, body.columns) }
}

// Render an SVG with its text `overlays` and its caption.
#let render-figure(svg, overlays, scale, caption, alt-text) = {
  block({
    image(bytes(svg), format: "svg", width: 100%, alt: alt-text)
    for (x, y, anchor, color, size, line) in overlays {
      let (alignment, x-offset) = (start: (left, 0%), middle: (center, -50%), end: (right, -100%)).at(anchor)
      let line = text(size: size * scale * 1pt, fill: rgb(color), top-edge: "baseline", line)
      place(top + alignment, dx: x-offset + x * scale * 1pt, dy: y * scale * 1pt, line)
    }
  })
  block(above: 0.4em, text(size: 8.5pt, fill: muted-color, caption))
}

// Render a table or a figure as an unbreakable block.
#let render-item(item) = block(
  width: item.width * 1pt, breakable: false,
  if "table" in item { render-table(..item.table) } else { render-figure(..item.figure) },
)

// Fill the rest of the page with a grid for working.
#let render-work-area(min-height) = {
  // The first block only moves on to a new page when this one has less than `min-height` left.
  if min-height > 0 { block(height: min-height * 1pt, breakable: false, below: 0pt); v(-min-height * 1pt) }
  block(height: 1fr, width: 100%, layout(size => {
    let (column-count, row-count) = (int(size.width / grid-size), int((size.height - 14pt) / grid-size))
    if row-count >= 4 {
      let (xs, ys) = (column-count, row-count).map(count => range(count + 1).map(index => index * grid-size))
      place(text(size: 8.5pt, fill: muted-color, data.work_area_label))
      place(dy: 14pt, render-rules(0.3pt + luma(190), xs, ys))
    }
  }))
}

#let heading-sizes = if is-key { (1em, 1.1em, 1em) } else { (1.6em, 1.25em, 1.05em) }
#let renderers = (
  Heading: (level, string, aside) => block(sticky: true, width: 100%, above: if level == 2 { 1.6em } else { 1.2em }, {
    if aside != "" { place(bottom + right, aside) }
    block(width: if aside == "" { 100% } else { 82% }, text(size: heading-sizes.at(level - 1), heading(level: level, bookmarked: false, string)))
  }),
  Paragraph: string => block(sticky: true, string),
  Bullets: (items, marker) => if items != () { block(sticky: marker == "", list(..items, marker: marker)) },
  SideBySide: (items, keep-with-next) => block(
    breakable: false, sticky: keep-with-next, stack(dir: ltr, spacing: data.gap * 1pt, ..items.map(render-item)),
  ),
  Working: (title, lines, columns) => {
    set text(size: style.size * 1pt)
    block(sticky: true, strong(title))
    grid(
      columns: (1fr,) * columns, column-gutter: data.gap * 1pt, row-gutter: 0.75em,
      ..lines.map(((position, working)) => { if position != "" { text(fill: muted-color, position); h(0.7em) }; working }),
    )
  },
  WorkArea: min-height => { render-work-area(min-height); pagebreak(weak: true) },
)

// Render a label with its value, or with a blank line if the value is empty.
#let render-field((label, value), blank-width: 1fr) = {
  text(fill: muted-color, label)
  h(0.6em)
  if value == "" { box(width: blank-width, stroke: (bottom: rule-stroke)) } else { text(weight: "bold", value) }
}

// Render a document's title, variant code and recipient.
#let render-title(doc, gap) = {
  set par(spacing: gap)
  let separator = h(1em) + h(0.001fr) + h(1em) // fills the line, unless it has a blank field
  par(doc.title + separator + box(text(weight: "bold", doc.variant)))
  if doc.person != () { par(doc.person.zip((2fr, 1fr)).map(((field, blank-width)) => render-field(field, blank-width: blank-width)).join(separator)) }
}

// Render an answer key, without a page break before it. An exercise is split only if it is longer than a page.
#let render-key(doc) = {
  block(sticky: true, above: 1.6em, width: 100%, fill: luma(222), inset: 4pt, [#render-title(doc, 0.7em)#metadata(none)<start>])
  for (index, (block-type, ..fields)) in doc.blocks.enumerate() {
    let is-last = index + 1 == doc.blocks.len()
    let ends-exercise = is-last or doc.blocks.at(index + 1).first() == "Heading"
    block(sticky: not ends-exercise, width: 100%, above: if block-type == "Heading" { 1.3em } else { 0.9em }, {
      renderers.at(block-type)(..fields)
      if is-last [#metadata(none)<end>]
    })
  }
}

#let recipients = documents.map(doc => (person: doc.person, variant: doc.variant))
#let key-header = context {
  let (starts, ends) = (<start>, <end>).map(marker => query(selector(marker).before(here())).len())
  if starts > ends {
    let doc = recipients.at(ends)
    align(right, (..doc.person.map(render-field), strong(doc.variant)).join(h(2em)))
  }
}

// Render a booklet's page header.
#let render-page-header(doc) = block(
  width: 100%, stroke: (bottom: rule-stroke), inset: (bottom: 6pt), text(size: 9pt, render-title(doc, 13pt)),
)

// Call `render` with the current page's document, page number and page count.
// A header set per booklet would give each booklet different styles, and defeat Typst's layout cache.
#let call-for-page(render) = context {
  let get-page(marker) = marker.location().page()
  let (starts, ends) = (query(<start>), query(<end>))
  let index = starts.filter(marker => get-page(marker) <= here().page()).len() - 1
  if index >= 0 {
    let page-offset = get-page(starts.at(index)) - 1
    render(starts.at(index).value, here().page() - page-offset, get-page(ends.at(index)) - page-offset)
  }
}
#let header = call-for-page((doc, ..) => render-page-header(doc))
#let footer = call-for-page((_, page-number, page-count) => {
  let pages = if data.fresh_sheets { page-count + calc.rem(page-count, 2) } else { page-count }
  let string = data.footer.replace("{page}", str(page-number)).replace("{pages}", str(pages))
  if page-number > page-count { string += " · " + data.blank }
  align(center, text(size: 9pt, string))
})

// Render one document on pages of its own.
#let render-booklet((blocks: (..blocks, (block-type, ..last)), ..doc)) = context {
  let top = 44pt + measure(render-page-header(doc), width: page.width - 2pt * data.margin).height
  set page(header: header, header-ascent: 14pt, footer: footer, margin: (top: top, bottom: 52pt))
  [#metadata(doc)<start>]
  for (block-type, ..fields) in blocks { renderers.at(block-type)(..fields) }
  // With no page break before it, the end marker is on the last page that is used.
  if block-type == "WorkArea" { render-work-area(..last) } else { renderers.at(block-type)(..last) }
  [#metadata(none)<end>]
  if data.fresh_sheets { pagebreak(to: "odd", weak: true) }
}

#if is-key {
  set page(header: key-header)
  documents.map(render-key).join()
} else {
  documents.map(render-booklet).join()
}
