package bert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

// weights reads a safetensors file: the length of a JSON header, the header,
// and the tensors. After a failure its methods do nothing, and err has the cause.
type weights struct {
	file        *os.File
	start, size int64
	tensors     map[string]tensor
	err         error
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openWeights(path string) (*weights, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	w := &weights{file: file}
	if err := w.readHeader(); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s is not a safetensors file: %w", WeightsFile, err)
	}
	return w, nil
}

func (w *weights) readHeader() error {
	info, err := w.file.Stat()
	if err != nil {
		return err
	}
	var length int64
	if err := binary.Read(w.file, binary.LittleEndian, &length); err != nil {
		return err
	}
	w.start, w.size = 8+length, info.Size()
	return json.NewDecoder(io.LimitReader(w.file, length)).Decode(&w.tensors)
}

// find returns the bytes of a tensor, or nil.
func (w *weights) find(name string, shape ...int) *io.SectionReader {
	t, ok := w.tensors[name]
	if !ok {
		t, ok = w.tensors["bert."+name]
	}
	bytes := 4.0 // as a float, so that no shape overflows it
	for _, n := range shape {
		bytes *= float64(n)
	}
	switch {
	case w.err != nil:
	case !ok:
		w.err = fmt.Errorf("%s lacks %s", WeightsFile, name)
	case t.Type != "F32" || !slices.Equal(t.Shape, shape):
		w.err = fmt.Errorf("%s has %s as %s %v, and %s calls for F32 %v", WeightsFile, name, t.Type, t.Shape, ConfigFile, shape)
	case t.Offsets[0] < 0 || float64(w.start)+float64(t.Offsets[0])+bytes > float64(w.size):
		w.err = fmt.Errorf("%s is cut short", WeightsFile)
	default:
		return io.NewSectionReader(w.file, w.start+t.Offsets[0], int64(bytes))
	}
	return nil
}

// fill reads the next numbers of a tensor.
func (w *weights) fill(values []float32, from io.Reader) {
	if w.err == nil {
		w.err = binary.Read(from, binary.LittleEndian, values)
	}
}

func (w *weights) floats(name string, shape ...int) []float32 {
	from := w.find(name, shape...)
	if from == nil {
		return nil
	}
	values := make([]float32, from.Size()/4)
	w.fill(values, from)
	return values
}

func (w *weights) layerNorm(name string, width int, epsilon float32) layerNorm {
	return layerNorm{w.floats(name+".weight", width), w.floats(name+".bias", width), epsilon}
}

func (w *weights) linear(name string, in, out int) linear {
	l, matrix := linear{in: in, bias: w.floats(name+".bias", out)}, w.floats(name+".weight", out, in)
	if w.err == nil {
		l.packed = make([]float32, in*out)
		pack(l.packed, matrix, in, out, in)
	}
	return l
}

// A table holds each token's row in a byte a number. It is half of a small
// model, and the rounding is lost in the layers above it.
type table struct {
	values []int8
	scales []float32
}

func (w *weights) table(name string, rows, width int) table {
	from := w.find(name, rows, width)
	if from == nil {
		return table{}
	}
	t, row := table{make([]int8, rows*width), make([]float32, rows)}, make([]float32, width)
	for i := range rows {
		w.fill(row, from)
		t.scales[i] = max(slices.Max(row), -slices.Min(row), 1e-20) / math.MaxInt8
		for j, x := range row {
			t.values[i*width+j] = int8(math.Round(float64(x / t.scales[i])))
		}
	}
	return t
}

func (t table) read(row []float32, token Token) {
	for j, x := range t.values[int(token)*len(row):][:len(row)] {
		row[j] = float32(x) * t.scales[token]
	}
}
