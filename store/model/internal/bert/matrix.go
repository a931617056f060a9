package bert

// A product is computed in blocks of this size, which fill the vector registers.
const (
	blockRows    = 6
	blockColumns = 16
)

// A view is a matrix whose rows start stride numbers apart.
type view struct {
	data   []float32
	stride int
}

// pack lays out the transpose of a matrix as multiply reads it: blockColumns
// of its rows at a time, interleaved.
func pack(packed, matrix []float32, stride, rows, depth int) {
	for i := range rows {
		panel := packed[i/blockColumns*blockColumns*depth+i%blockColumns:]
		for k, x := range matrix[i*stride:][:depth] {
			panel[k*blockColumns] = x
		}
	}
}

// multiply sets out to a × packed, with bias added to each row unless it is nil.
// The rows and columns must be whole blocks.
func multiply(out, a view, packed, bias []float32, rows, depth, columns int) {
	var start [blockColumns]float32
	for column := 0; column < columns; column += blockColumns {
		if bias != nil {
			start = [blockColumns]float32(bias[column:])
		}
		panel := packed[column*depth:][:depth*blockColumns]
		for row := 0; row < rows; row += blockRows {
			// The slicing checks the bounds that assembly does not.
			to := out.data[row*out.stride+column:][:(blockRows-1)*out.stride+blockColumns]
			from := a.data[row*a.stride:][:(blockRows-1)*a.stride+depth]
			if hasVectorUnit {
				blockVector(&to[0], &from[0], &panel[0], &start[0], out.stride, a.stride, depth)
			} else {
				blockPlain(view{to, out.stride}, view{from, a.stride}, panel, &start)
			}
		}
	}
}

// blockPlain computes one block on any processor.
func blockPlain(out, a view, panel []float32, start *[blockColumns]float32) {
	for row := range blockRows {
		from := a.data[row*a.stride:][:len(panel)/blockColumns]
		for column := 0; column < blockColumns; column += 4 {
			s0, s1, s2, s3 := start[column], start[column+1], start[column+2], start[column+3]
			for k, x := range from {
				w := (*[4]float32)(panel[k*blockColumns+column:])
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
			}
			*(*[4]float32)(out.data[row*out.stride+column:]) = [4]float32{s0, s1, s2, s3}
		}
	}
}

// A linear layer maps each row of in numbers to one as long as its bias.
type linear struct {
	packed, bias []float32
	in           int
}

func (l *linear) apply(out, in []float32) {
	multiply(view{out, len(l.bias)}, view{in, l.in}, l.packed, l.bias, len(in)/l.in, l.in, len(l.bias))
}
