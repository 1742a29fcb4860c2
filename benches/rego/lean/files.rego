# The same rules, for conftest.
package main

deny contains message if {
	some message in problems with input as {"request": {"operation": "CREATE", "object": input}}
}

deny contains "dra-api-version: v1beta1 is refused" if input.apiVersion == "resource.k8s.io/v1beta1"

problems := data.system.deny | {"gpu-max-surge: set maxSurge to 0" | data.system.surges}
