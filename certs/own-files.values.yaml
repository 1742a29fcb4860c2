# kubectl -n devicegate create secret tls devicegate-tls --cert tls.crt --key tls.key
# helm install devicegate charts/devicegate -n devicegate -f certs/own-files.values.yaml \
#   --set-file certificates.caBundle=ca.crt
certificates:
  source: secret
  secretName: devicegate-tls
