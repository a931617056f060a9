package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"

	"hearsay/review/failure"
)

// Each list has phrases between commas.
const (
	// objections open a prompt that disagrees with what the agent did.
	objections = "no,nope,nah,stop,wait,wrong,actually,don't,do not,never,not,hold on,hang on,careful,ugh,argh,that's wrong,that is wrong,that's not,that is not," +
		"that's the wrong,this is wrong,this isn't,that isn't,that won't,you shouldn't,you should not,you should never,you can't,you forgot,you broke,you keep," +
		"you didn't,why did you,why are you,revert,undo,again,remember,reminder,note,fyi,heads up,for the record,for future reference"
	// courtesies start like an objection and are none.
	courtesies = "no problem,no worries,no thanks,no thank,no need,no rush,no idea,no tests,no more,no one,never mind,don't worry,don't bother,don't forget," +
		"don't know,don't think,don't see,don't care,stop the,wait for,wait until,not sure,not bad,not now,never seen,always nice,always good"
	// fillers may come before what a clause says.
	fillers = "please,pls,and,but,also,so,just,ok,okay,hey,hmm,oh,ah,um,sorry"
	// customs say how the team works, whatever the prompt opens with.
	customs = "i told you,i've told you,our convention,our policy,our rule,house rule,team rule,by convention,from now on,going forward,in future,in the future," +
		"next time,you should never,you must never,you should always,you must always,not how we,not the way we"
	// places say that something holds beyond this task.
	places = "this repo,this repository,this project,this codebase,this monorepo,this team,our codebase,around here,everywhere"
	// rules make an objection more than a change of mind about this task.
	rules = "never,always,convention,policy,generated,vendored,overwritten,deprecated,frozen,not allowed,forbidden,banned,must,has to,have to,belong,belongs," +
		"live in,lives in,go in,goes in,go under,goes under,go through,goes through,by hand,directly,don't use,do not use,don't edit,don't run,don't commit,don't push"
	contrasts = "instead,not,rather than"
	// passing remarks hold a rule's words and state none.
	passing = "must be a,must be the,must be something,must have been,have to go,have to leave"
	// forOnce limits a prompt to the task at hand.
	forOnce = "for now,this time,yet,today,for this one,for the moment,the other,the first,the second,the third,the previous"
	// notHabits follow "we" in what is no habit, as does any verb in the past tense.
	notHabits = "need,want,should,can,can't,could,will,won't,would,might,may,have,had,are,were,did,didn't,get,got,see,saw,know,think,reach,went,ran,made,lost,just," +
		"still,already,care,seem,said,also,now,finish,really,probably,hit,end,found,left,broke,forgot"
)

func (t *Tracker) prompted(prompt string) Result {
	text := shorten(strings.TrimSpace(prompt))
	sum := sha256.Sum256([]byte(text))
	if !corrects(text, t.Steps > 0) || !t.learn(failure.Signature(hex.EncodeToString(sum[:8]))) {
		return Result{}
	}
	return Result{Finding: &Finding{Kind: Correction, Prompt: text, After: t.Last}}
}

// phrase is words in lower case, each between spaces.
type phrase string

func phraseOf(text string) phrase {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
	for len(words) > 0 && phrase(" "+words[0]+" ").has(fillers) {
		words = words[1:]
	}
	return phrase(" " + strings.Join(words, " ") + " ")
}

func (p phrase) any(list string, test func(text, part string) bool) bool {
	for part := range strings.SplitSeq(list, ",") {
		if strings.Contains(string(p), part) && test(string(p), " "+part+" ") {
			return true
		}
	}
	return false
}

func (p phrase) has(list string) bool { return p.any(list, strings.Contains) }
func (p phrase) opens(list string) bool {
	return p.any(list, strings.HasPrefix) && !p.any(courtesies, strings.HasPrefix)
}

// habit reports whether the words say what "we" do, and whether they stress it, as "we never" does.
func (p phrase) habit() (said, stressed bool) {
	for _, rest := range strings.Split(string(p), " we ")[1:] {
		words := strings.Fields(strings.NewReplacer("do not ", "don't ", "no longer ", "never ").Replace(rest))
		strong := len(words) > 0 && among(words[0], "always never only don't prefer avoid")
		if strong {
			words = words[1:]
		}
		if len(words) > 0 && !phrase(" "+words[0]+" ").has(notHabits) && !strings.HasSuffix(words[0], "ed") {
			said, stressed = true, stressed || strong
		}
	}
	return said, stressed
}

// commands reports whether a clause orders something for good, or forbids it.
func (p phrase) commands() (forGood, forbids bool) {
	words := strings.Fields(string(p))
	quits := len(words) > 2 && words[0] == "stop" && strings.HasSuffix(words[1], "ing")
	return len(words) > 2 && p.opens("never,always,don't ever,do not ever") || quits, p.opens("don't,do not,avoid")
}

// statements returns a prompt's clauses, without those of its questions.
func statements(prompt string) (clauses []phrase) {
	for sentence := range strings.Lines(strings.NewReplacer(". ", "\n", "! ", "\n", "? ", "?\n").Replace(prompt)) {
		if strings.HasSuffix(strings.TrimSpace(sentence), "?") {
			continue
		}
		for clause := range strings.Lines(strings.NewReplacer(", ", "\n", "; ", "\n", ": ", "\n", " - ", "\n", "—", "\n").Replace(sentence)) {
			clauses = append(clauses, phraseOf(clause))
		}
	}
	return clauses
}

// corrects reports whether a prompt, in English, tells the agent that the team
// does something otherwise. Before the agent has acted, a rule is part of the task.
func corrects(prompt string, acted bool) bool {
	prompt, _, _ = strings.Cut(prompt, "```")
	prompt = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(prompt), "’", "'"), "dont", "don't")
	whole := phraseOf(prompt)
	objects := whole.opens(objections)
	if !acted && !whole.opens("no,nope") || whole.any(courtesies, strings.HasPrefix) && !strings.ContainsAny(prompt, ".;") {
		return false
	}
	var text phrase
	var habit, stressed, forbids bool
	clauses := statements(prompt)
	for _, clause := range clauses {
		said, strong := clause.habit()
		forGood, forbidden := clause.commands()
		text, habit, stressed, forbids = text+clause, habit || said, stressed || strong || forGood, forbids || forbidden
	}
	for remark := range strings.SplitSeq(passing, ",") {
		text = phrase(strings.ReplaceAll(string(text), " "+remark+" ", " "))
	}
	if stressed || text.has(customs) {
		return true
	}
	swaps, rule, place := text.has("use") && text.has(contrasts), text.has(rules), text.has(places)
	switch {
	case text.has(forOnce):
		return false
	case objects || forbids:
		return habit || swaps || rule || place || forbids && text.has("use,instead,because")
	}
	return habit && (place || text.has("here,"+contrasts)) || place && (swaps || rule)
}
