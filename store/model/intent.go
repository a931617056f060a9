package model

import "context"

// A lesson is about doing something, so a prompt that only reads, explains or
// rewords seldom needs one. The model places a prompt between these examples.
var (
	idlePrompts = []string{
		"Explain how this class works",
		"What does this function do?",
		"Walk me through the flow, without changing anything",
		"Who wrote this, and when?",
		"Find where this is used and list the places",
		"Summarise it briefly",
		"Make your answer shorter",
		"Rename this variable to something clearer",
		"Fix the typo",
		"Reword this message",
		"Change the text of the label",
		"Tidy the comments",
		"Improve the wording in the README",
		"Thanks, go ahead",
		"Undo that",
		"What is the difference between the two?",
		"Show me the file",
		"Why was it written this way?",
		"Give me an overview of the folders",
		"Read this and tell me what you think",
		"Count the files and the lines",
		"Draw a diagram of it",
		"Remove the unused imports",
		"Write a docstring for this method",
		"No, I meant the other one",
		"Look through the history and say what changed",
		"Translate this paragraph",
		"Draft a note to the team",
	}
	busyPrompts = []string{
		"Add a feature for customers",
		"Run the tests",
		"Build it and deploy it to staging",
		"Fix the failing job",
		"Implement this and write tests for it",
		"Set up the project on a new machine",
		"Add a column to the table and migrate the database",
		"Upgrade a dependency",
		"Commit and open a pull request",
		"The query is slow, make it faster",
		"Add an endpoint to the API",
		"Start the services locally and check that it works",
		"Reproduce the bug and fix it",
		"Release it to production",
		"Call an external service from the worker",
		"Process the data every night",
		"Add a page to the app",
		"Refactor the module and make sure nothing breaks",
		"Change the configuration of the server",
		"Handle the error and log it",
	}
)

func (m *Model) mean(ctx context.Context, texts []string) (mean []float32, err error) {
	for _, text := range texts {
		v, err := m.encode(ctx, m.encoder.Tokens(text))
		if err != nil {
			return nil, err
		}
		if mean == nil {
			mean = make([]float32, len(v))
		}
		addScaled(mean, v, 1/float32(len(texts)))
	}
	return mean, nil
}

// idleness is 0.5 at the mean of the idle examples, and -0.5 at that of the busy ones.
func (m *Model) idleness(v []float32) float32 {
	var along, length float32
	for i, x := range v {
		step := m.idle[i] - m.busy[i]
		along, length = along+step*(x-(m.idle[i]+m.busy[i])/2), length+step*step
	}
	return along / length
}
