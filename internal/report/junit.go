package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
)

// JUnitKind recognises a file that JUnit wrote.
var JUnitKind = files.Kind{Name: "a JUnit report", Matches: func(content []byte) bool {
	var suites junit.Testsuites
	err := xml.Unmarshal(content, &suites)
	return err == nil && len(suites.Suites) == 1 && strings.HasPrefix(suites.Suites[0].Name, "irsift ")
}}

// JUnit returns a campaign as a test suite. One test passes if the campaign finished,
// and there is another for each finding, warning and skip.
func JUnit(s campaign.Snapshot) ([]byte, error) {
	suite := junit.Testsuite{Name: "irsift " + s.Command, Time: fmt.Sprintf("%.3f", s.Seconds)}
	suite.SetTimestamp(s.Updated)
	class := strings.ReplaceAll(suite.Name, " ", ".")
	// The XML encoder leaves character data as it is.
	legal := func(text string) string { return strings.Map(legalInXML, text) }

	completion := junit.Testcase{Name: "campaign", Classname: class, Time: suite.Time}
	completion.SystemOut = &junit.Output{Data: legal(s.Answer)}
	if !s.Conclusive() {
		verdict, _ := Verdict(s)
		completion.Error = &junit.Result{Message: verdict + ". " + DescribeState(s), Type: string(s.State)}
	}
	suite.AddTestcase(completion)
	testOf := func(r campaign.Record) junit.Testcase {
		return junit.Testcase{Name: fmt.Sprintf("%s at %s (%s)", r.Kind, r.Blame, r.ID), Classname: class}
	}
	for _, r := range s.Findings {
		test := testOf(r)
		if r.Accepted {
			test.Skipped = &junit.Result{Message: "accepted: " + r.Title}
		} else {
			test.Failure = &junit.Result{Message: r.Title, Type: r.Kind, Data: legal(explanation(r))}
		}
		suite.AddTestcase(test)
	}
	for _, r := range s.Warnings {
		test := testOf(r)
		test.SystemOut = &junit.Output{Data: legal("warning: " + r.Title + "\n\n" + explanation(r))}
		suite.AddTestcase(test)
	}
	for _, skip := range s.Skipped {
		reason := &junit.Result{Message: skip.Reason + skip.Times()}
		suite.AddTestcase(junit.Testcase{Name: skip.What, Classname: class, Skipped: reason})
	}
	var suites junit.Testsuites
	suites.AddSuite(suite)
	text := bytes.NewBufferString(xml.Header)
	err := suites.WriteXML(text)
	return text.Bytes(), err
}
