package views

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"slices"

	"github.com/a-h/templ"

	"hearsay/review"
)

// Form is one form of a page, with what was typed into it and why it was
// refused, if it has come back.
type Form struct {
	// Name tells a page's forms apart. Open sends it as "form_name": a field
	// named "form" would hide the property that htmx finds a form by.
	Name   string
	Values url.Values
	Err    *review.Error
}

// Named returns the page's form of that name: the submitted one if it is that
// one, and otherwise a blank.
func (f Frame) Named(name string) Form {
	if f.Form.Name == name {
		return f.Form
	}
	return Form{Name: name}
}

// Sent reports whether the form has come back with what was typed.
func (f Form) Sent() bool { return f.Values != nil }

// Nonce tells one drawing of a form from the next, so that the server can refuse a reload.
func Nonce() string { return rand.Text() }

// Field describes one input.
type Field struct {
	Name, Label, Help string
	// Value is shown until the form has been sent.
	Value       string
	Placeholder string
	// Type is an input's type; "text" if empty.
	Type string
	// Rows makes the field a textarea, and Choices a select.
	Rows    int
	Choices []Choice
	// Suggest offers values without limiting the input to them.
	Suggest  []Choice
	Required bool
	// Bare keeps the label for screen readers only.
	Bare bool
}

// Choice is one option of a select or a group of boxes.
type Choice struct{ Value, Label, Help string }

func (f Form) value(name, initial string) string {
	if f.Values.Has(name) {
		return f.Values.Get(name)
	}
	return initial
}

// ticked reports whether a box is on. A sent form omits the boxes that are off.
func (f Form) ticked(name, value string, initial bool) bool {
	if f.Sent() {
		return slices.Contains(f.Values[name], value)
	}
	return initial
}

// Faulty reports whether the form was refused because of a field.
func (f Form) Faulty(name string) bool { return f.Err != nil && f.Err.Field == name }

func (f Form) id(name string) string { return f.Name + "-" + name }

func (f Form) attributes(field Field) templ.OrderedAttributes {
	list := templ.OrderedAttributes{
		{Key: "id", Value: f.id(field.Name)}, {Key: "name", Value: field.Name}, {Key: "required", Value: field.Required},
	}
	add := func(key, value string) { list = append(list, templ.KV[string, any](key, value)) }
	if field.Rows == 0 && field.Choices == nil {
		add("type", cmp.Or(field.Type, "text"))
	}
	if field.Placeholder != "" {
		add("placeholder", field.Placeholder)
	}
	if field.Suggest != nil {
		add("list", f.id(field.Name)+"-list")
	}
	if field.Type == "search" {
		add("data-key", "/")
	}
	if f.Faulty(field.Name) {
		add("aria-invalid", "true")
	}
	if f.Faulty(field.Name) || field.Help != "" {
		add("aria-describedby", f.id(field.Name)+"-note")
	}
	return list
}

// OrAny puts a first choice that filters nothing before the others.
func OrAny(label string, choices []Choice) []Choice {
	return append([]Choice{{Label: label}}, choices...)
}

func choices[T any](values []T, choice func(T) Choice) []Choice {
	all := make([]Choice, len(values))
	for i, v := range values {
		all[i] = choice(v)
	}
	return all
}

// ChoicesOf labels each value as a sentence would have it.
func ChoicesOf[T ~string](values []T) []Choice {
	return choices(values, func(v T) Choice { return Choice{Value: string(v), Label: Sentence(v)} })
}

// Verbatim labels each value with itself.
func Verbatim(values []string) []Choice {
	return choices(values, func(v string) Choice { return Choice{Value: v, Label: v} })
}

// TeamChoices offers teams by their slugs.
func TeamChoices(teams []*review.Team) []Choice {
	return choices(teams, func(t *review.Team) Choice { return Choice{Value: t.Slug, Label: t.Slug} })
}

func (f Frame) repoChoices(repos []*review.Repo) []Choice {
	return choices(repos, func(r *review.Repo) Choice { return Choice{Value: r.Key, Label: f.RepoName(r.ID)} })
}

// PersonChoices offers people by their addresses.
func PersonChoices(people []*review.Person) []Choice {
	return choices(people, func(p *review.Person) Choice { return Choice{Value: p.Email, Label: p.Label()} })
}
