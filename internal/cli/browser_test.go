package cli

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/testscript"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the pages that the scripts open")

// inspection opens every collapsed section of a page, and lists what is wrong with it.
// The scripts give files names that would become <kbd> elements if they were not escaped.
const inspection = `(() => {
	document.querySelectorAll('details').forEach(section => section.open = true);
	const all = (selector, wrong) =>
		[...document.querySelectorAll(selector)].filter(wrong).map(e => e.outerHTML.slice(0, 99));
	const page = document.documentElement;
	return [
		page.scrollWidth > page.clientWidth ? 'it scrolls sideways' : [],
		all('script, link, iframe, kbd, [src]:not([src^="data:"]), [href]:not([href^="#"])', () => true),
		all('img', image => !image.naturalWidth || !image.alt),
		all('a', link => !document.getElementById(link.hash.slice(1))),
	].flat();
})()`

// pageText evaluates to a page's text, followed by that of its figures.
const pageText = `document.body.innerText + [...document.images].map(image => '\nfigure: ' + image.alt).join('')`

// browse returns the command that opens a page in Chromium, checks it at the
// widths of a laptop and of a phone, and prints its text: `browse out/report.html`.
func browse(t *testing.T) func(*testscript.TestScript, bool, []string) {
	offline := chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND")
	options := append(chromedp.DefaultExecAllocatorOptions[:], offline)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	return func(ts *testscript.TestScript, _ bool, args []string) {
		tab, quit := chromedp.NewContext(allocator)
		defer quit()
		for _, width := range []int64{1280, 390} {
			address := url.URL{Scheme: "file", Path: ts.MkAbs(args[0])}
			ts.Check(chromedp.Do(tab, chromedp.EmulateViewport(width, 800), chromedp.Navigate(address.String())))
			if *screenshots != "" {
				picture, err := chromedp.Run(tab, chromedp.FullScreenshot(100))
				ts.Check(err)
				name := fmt.Sprintf("%s-%s-%d.png", ts.Name(), filepath.Base(filepath.Dir(address.Path)), width)
				ts.Check(os.WriteFile(filepath.Join(*screenshots, name), picture, 0o666))
			}
			problems, err := chromedp.Run(tab, chromedp.Evaluate[[]string](inspection))
			ts.Check(err)
			if len(problems) > 0 {
				ts.Fatalf("at a width of %d:\n%s", width, strings.Join(problems, "\n"))
			}
		}
		text, err := chromedp.Run(tab, chromedp.Evaluate[string](pageText))
		ts.Check(err)
		fmt.Fprintln(ts.Stdout(), text)
	}
}
