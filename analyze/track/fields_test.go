package track

import (
	"reflect"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
)

// setEach calls check with v changed in one field at a time, at any depth.
func setEach(v reflect.Value, path string, check func(path string)) {
	old := reflect.ValueOf(v.Interface())
	defer v.Set(old)
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			setEach(v.Field(i), path+"."+v.Type().Field(i).Name, check)
		}
		return
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		check(path)
		setEach(v.Elem(), path, check)
		return
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		check(path + "[]")
		setEach(v.Index(0), path, check)
		return
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetUint(1)
	}
	check(path)
}

func TestEventsThatDifferInAnyFieldAreKeptApart(t *testing.T) {
	table, seen := NewTable(), map[*Event]string{}
	e := cloud.Event{}
	setEach(reflect.ValueOf(&e).Elem(), "Event", func(path string) {
		if path == "Event.Links.URL" {
			return // it holds a signature, and is not kept
		}
		kept := table.event(&e)
		if other := seen[kept]; other != "" {
			t.Errorf("%s and %s give one event; list the field in fields.go", path, other)
		}
		seen[kept] = path
		if table.event(&e) != kept {
			t.Errorf("%s: an equal event is kept twice", path)
		}
		if !reflect.DeepEqual(kept.Resource, e.Resource) || !reflect.DeepEqual(kept.Problem, e.Problem) {
			t.Errorf("%s is lost", path)
		}
	})
	if len(seen) < 40 {
		t.Errorf("only %d fields were tried", len(seen))
	}
}
