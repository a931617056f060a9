package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"hearsay/review/failure"
)

// A correction is a reaction to what the agent just did, together with something that
// will hold after this task. Either alone is an ordinary prompt, unless it is stressed.

// These make a prompt something other than a correction.
const (
	// courtesies start like an objection and are none.
	courtesies = "no problem,no worries,no thanks,no thank,no need,no rush,no idea,no tests,no one,no luck,no change,no errors,no error,never mind,don't worry,don't bother," +
		"don't know,don't think,don't see,don't care,stop the,wait for,wait until,not sure,not bad,not now,never seen,always nice,always good"
	// requests open a new piece of work, whose requirements sound like rules.
	requests = "add,write,implement,create,build,fix,make,update,refactor,rename,explain,show,find,look,check,investigate,generate,let's,lets,can you,could you," +
		"can we,now,next,then,i want,i need,i'd like,we need,help,give,list,review,summarize,summarise,continue,go ahead,search,grep,debug,test,try,read,open,tell,describe,compare,i think,i guess,i suspect,maybe"
	// symptoms make a sentence about one thing the report of a bug.
	symptoms = "breaks,broke,broken,crashes,crashed,fails,failed,failing,hangs,throws,shows,returns,doesn't work,didn't work,isn't working,is slow,is empty,is missing,is down,happens,says"
	// praise may come before a request.
	praise = "great,good,nice,perfect,thanks,thank you,cool,yes,yep,looks good,lgtm,alright,awesome,done"
	// forOnce limits a prompt to the task at hand.
	forOnce = "for now,right now,this time,yet,today,for this one,for the moment,for a sec,the other one,the first one,the second,the third,the previous,i meant,my bad,my machine,my laptop"
	// passing remarks hold a rule's words and state none.
	passing = "never mind,must be a,must be the,must be something,must have been,have to go now,have to leave,i always,i never"
	// others are those whose words a person passes on, with one of the reports.
	others  = "customer customers user users client ticket issue log logs error output support qa email message report test"
	reports = "says,say,said,writes,wrote,reads,reports,report,complain,complains,complained,asks"
)

func (t *Tracker) prompted(prompt string) Result {
	text, after := shorten(strings.TrimSpace(prompt)), t.Last
	if t.Edit != "" && t.Edit != t.Last {
		after = t.Edit + ", then " + t.Last
	}
	t.Edit = ""
	sum := sha256.Sum256([]byte(text))
	if !corrects(text, t.Steps > 0) || !t.learn(failure.Signature(hex.EncodeToString(sum[:8]))) {
		return Result{}
	}
	return Result{Finding: &Finding{Kind: Correction, Prompt: text, After: after}}
}

// corrects reports whether a prompt, in English, tells the agent that the team
// does something otherwise. Before the agent has acted, a rule is part of the task.
func corrects(prompt string, acted bool) bool {
	said, asked := ownClauses(prompt)
	if len(said) == 0 || !acted && !said[0].starts("no,nope") {
		return false
	}
	some := func(test func(phrase) bool) bool { return slices.ContainsFunc(said, test) }
	if some(phrase.statesCustom) {
		return true
	}
	if isRequest(said) {
		return false
	}
	if some(phrase.ordersForGood) {
		return true
	}
	if some(func(p phrase) bool { return p.has(forOnce) }) {
		return false
	}
	// A question that is followed by a statement is seldom asked for its answer.
	reacts := some(phrase.reacts) || slices.ContainsFunc(asked, func(p phrase) bool {
		return p.reacts() || p.starts("why,can you not,could you not") || len(p.words()) <= 3
	})
	signs := 0
	for _, sign := range lasting {
		if some(sign) {
			signs++
		}
	}
	// A contrast has its halves in two clauses, and as an order it is a reaction too: "use the tokens, not hex colours".
	whole := joined(said)
	if whole.contrasts() {
		signs, reacts = signs+1, reacts || whole.has("use,prefer")
	}
	directs := len(said) > 1 && some(phrase.directs)
	explained := 0
	for _, clause := range said {
		if len(said) > 1 && clause.explains() {
			explained++
		}
	}
	switch {
	case !reacts && signs < 2 && whole.has(symptoms):
		return false
	case !reacts && slices.ContainsFunc(asked, func(p phrase) bool { return p.starts(requests) && !p.has("use,redo,move,switch,change,revert,instead") }):
		return false
	case signs == 0:
		return explained >= 2 || explained == 1 && (reacts || directs) || said[0].reacts() && slices.ContainsFunc(said[1:], phrase.elaborates)
	}
	return signs >= 2 || reacts || directs || explained > 0
}

// ownClauses divides what a person says from what they ask, and leaves out code and others' words.
func ownClauses(prompt string) (said, asked []phrase) {
	prompt, _, _ = strings.Cut(prompt, "```")
	parts := strings.Split(plainSpelling.Replace(prompt), `"`)
	for i := 1; i < len(parts); i += 2 {
		if len(strings.Fields(parts[i])) > 3 {
			parts[i] = "" // A shorter quotation names something.
		}
	}
	for _, sentence := range sentencesOf(strings.Join(parts, " ")) {
		sentence = strings.TrimSpace(sentence)
		whole := phraseOf(sentence)
		passedOn := whole.around(reports, func(before, _ []string) bool { return anyAmong(last(before, 2), others) })
		if passedOn || strings.HasPrefix(sentence, ">") || whole.starts("here's the,here is the") {
			continue
		}
		clauses := clausesOf(sentence)
		if strings.HasSuffix(sentence, "?") && len(clauses) > 0 {
			// In "we use tabs here, can you redo it?" only the end is asked.
			from := max(0, slices.IndexFunc(clauses, func(p phrase) bool { return p.starts(questionWords) }))
			clauses, asked = clauses[:from], append(asked, clauses[from:]...)
		}
		for _, clause := range clauses {
			if clause = clause.without(passing); !clause.starts(courtesies) && len(clause.words()) > 0 {
				said = append(said, clause)
			}
		}
	}
	return said, asked
}

const questionWords = "why,what,how,where,when,who,can,could,would,will,do,does,did,is,are,should,shall,remember,right"

// isRequest reports whether a prompt opens with new work or a bug. "Make it a constant" is about the last work.
func isRequest(said []phrase) bool {
	for _, clause := range said {
		words := clause.words()
		if len(words) > 3 || !clause.starts(praise) {
			return clause.starts(requests) && !anyAmong(words[1:min(2, len(words))], "sure it that those them") ||
				clause.starts("the,it,it's,my,still") && clause.has(symptoms)
		}
	}
	return false
}
