package rank

type meaning struct{}

func (s *Search) topWithMeaning(int) []candidate                                      { return nil }
func (s *Search) addMeaning(c candidate, x []float64, l float64) ([]float64, float64) { return x, l }
