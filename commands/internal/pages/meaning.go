package pages

func (s *search) addMeaning(r *ranking, scope tree) {}
