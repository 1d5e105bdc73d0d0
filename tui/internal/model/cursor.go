package model

// end is a move that reaches the end of anything.
const end = 1 << 30

// A Cursor is the selection and scroll position in a list.
type Cursor struct {
	index, top, count, height int
	// following is set by a jump to the end, and keeps the cursor there as a live list grows.
	following bool
}

// Index is the selected row. It is 0 in an empty list.
func (c *Cursor) Index() int { return c.index }

// Len is the number of rows.
func (c *Cursor) Len() int { return c.count }

// Height is that of the window last shown.
func (c *Cursor) Height() int { return c.height }

// Move moves the selection by that many rows, or as far as it can.
func (c *Cursor) Move(rows int) {
	c.index = max(min(c.index+rows, c.count-1), 0)
	c.following = rows == end
}

// Window returns the rows that a window of that height shows, scrolling as little as the selection needs.
func (c *Cursor) Window(height int) (first, limit int) {
	c.height = max(height, 1)
	margin := min(2, (c.height-1)/2)
	c.top = max(min(c.top, c.index-margin), c.index+margin-c.height+1)
	c.top = max(min(c.top, c.count-c.height), 0)
	return c.top, min(c.top+max(height, 0), c.count)
}

// reset takes a changed list, in which the selected row is now at index, or is gone if that is -1. The
// row stays where it is on the screen, unless that would hide new rows at the very top.
func (c *Cursor) reset(count, index int) {
	if c.following {
		index = count - 1
	}
	if index < 0 {
		index, c.top = 0, 0
	}
	if c.top > 0 {
		c.top += index - c.index
	}
	c.count, c.index = count, index
}
