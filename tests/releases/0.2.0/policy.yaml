# Every key and option that release 0.2.0 added.
apiVersion: devicegate.io/v1
kind: Policy
nodesRunSELinux: true
helpUrl: https://wiki.example.com/gpus
rules:
  one-device-path: {mixing: different-devices}
  gpu-max-surge: {when: needed}
  device-fit: {mode: enforce, autoscaled: true}
migration:
  resources:
    example.com/fpga:
      class: fpga.example.com
      driver: driver.example.com
      selectors: ["device.attributes['driver.example.com'].model == 'large'"]
  keep: ["vpc.amazonaws.com/efa"]
