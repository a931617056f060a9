package db

import "slices"

// Where is a condition under construction.
type Where struct {
	SQL    string
	Values Args
}

// And returns the condition with one more term, leaving w as it is.
func (w Where) And(term string, values ...any) Where {
	if w.SQL != "" {
		term = w.SQL + " AND " + term
	}
	return Where{term, slices.Concat(w.Values, values)}
}
