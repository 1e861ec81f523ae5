package study

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/report"
)

// A page is written as Markdown and as HTML, with each table and figure also in a file of its own.
type page struct {
	dir  string
	text []byte
	body report.Body
	err  error
}

func (p *page) markdown(block string) { p.text = append(p.text, block+"\n\n"...) }

func (p *page) heading(text string) {
	p.markdown("## " + text)
	p.body.Heading(text)
}

func (p *page) say(format string, args ...any) {
	p.markdown(report.Literal(fmt.Sprintf(format, args...)))
	p.body.Paragraph(format, args...)
}

func (p *page) write(name string, content []byte) {
	p.err = cmp.Or(p.err, files.Write(filepath.Join(p.dir, name), content))
}

func (p *page) table(name string, table report.Table) {
	p.markdown(strings.TrimSpace(table.Markdown()))
	p.body.Table(table)
	p.write(name+".csv", table.CSV())
}

func (p *page) figure(name string, figure report.Figure) {
	svg, err := figure.SVG()
	p.err = cmp.Or(p.err, err)
	p.markdown(fmt.Sprintf("![%s](%[1]s.svg)", name))
	p.body.Figure(name, figure)
	p.write(name+".svg", svg)
}
