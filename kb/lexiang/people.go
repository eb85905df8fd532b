package lexiang

import "context"

// PersonName implements kb.Namer. The call fails in a company that keeps its list of staff closed.
func (b *Backend) PersonName(ctx context.Context, id string) (string, error) {
	found, err := call[struct {
		Staffs []struct {
			ID   string `json:"id"`
			Name string `json:"display_name"`
		} `json:"staffs"`
	}](ctx, b.client, "search_staff", Args{"staff_id": id})
	for _, person := range found.Staffs {
		if person.ID == id {
			return oneLine(person.Name), nil
		}
	}
	return "", err
}
