package schemas_test

import (
	"errors"
	"fmt"

	"github.com/mcpconform/mcpconform/schemas"
)

func ExampleDecode() {
	document, _ := schemas.Decode([]byte(`{"id": 1, "id": 2}`))
	fmt.Println(document.Value, document.Duplicates)

	_, err := schemas.Decode([]byte(`{"id": NaN}`))
	fmt.Println(err, errors.Is(err, schemas.ErrLimit))
	// Output:
	// map[id:2] [/id]
	// NaN, which JSON does not have, at byte 7 false
}

func ExampleSchema_Validate() {
	document, _ := schemas.Decode([]byte(`{"models": [{"id": 7, "name": "Seven"}]}`))
	for _, level := range []schemas.Level{schemas.Must, schemas.Should} {
		for _, violation := range schemas.Named("model-list").Validate(document.Value, level) {
			fmt.Println(level, violation)
		}
	}
	// Output:
	// must /models/0/id: expected a non-empty string, got the number 7
	// should /models/0/version: expected a string, got nothing
}

func ExampleCompile() {
	order := schemas.Compile([]byte(`{"properties": {"kg": {"type": "number", "minimum": 0}}}`))
	document, _ := schemas.Decode([]byte(`{"kg": -2}`))
	fmt.Println(order.Validate(document.Value, schemas.Must))
	// Output: [/kg: expected a number of 0 or more, got the number -2]
}

func ExampleSchema_JSON() {
	name := schemas.Compile([]byte(`{"type": "string", "x-should": {"minLength": 1}}`))
	fmt.Printf("%s\n%s%s", name.Source(), name.JSON(), name.StrictJSON())
	// Output:
	// {"type": "string", "x-should": {"minLength": 1}}
	// {
	//   "$schema": "http://json-schema.org/draft-07/schema#",
	//   "type": "string"
	// }
	// {
	//   "$schema": "http://json-schema.org/draft-07/schema#",
	//   "allOf": [
	//     {
	//       "minLength": 1
	//     }
	//   ],
	//   "type": "string"
	// }
}

func ExampleNames() {
	fmt.Println(schemas.Names()[:3])
	// Output: [activation activation-request active-model]
}

func ExampleEndpoints() {
	for _, endpoint := range schemas.Endpoints()[:2] {
		fmt.Println(endpoint.ID, endpoint, endpoint.Response.Name())
	}
	// Output:
	// server.info GET / server-info
	// server.status GET /status server-status
}

func ExampleEndpointByID() {
	infer := schemas.EndpointByID("inference.named")
	for _, kind := range schemas.Kinds() {
		fmt.Println(kind, infer.Requests[kind].Name(), infer.Responses[kind].Name())
	}
	// Output:
	// text text-request text-response
	// image image-request image-response
	// speech speech-request speech-response
}
