# Written by `devicegate export`. Change the policy file and export again; do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-workload-rules-enforce.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        [
          (request.kind.kind == 'Pod' ? dyn(object) :
          request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template :
          dyn(object).spec.template).spec
        ].all(pod,
          has(pod.resourceClaims) ||
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue()))) &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
        !(request.kind.kind in ['Pod', 'ReplicaSet', 'Job'] && (
          request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
          request.userInfo.?username.orValue('').startsWith('system:node:')))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
    objectSelector: {}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        scope: Namespaced
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs, jobs]
        scope: Namespaced
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [replicationcontrollers]
        scope: Namespaced
  variables:
    - name: namespaceLabels
      expression: |-
        dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})
    - name: enforcing
      expression: |-
        !(variables.namespaceLabels[?'devicegate.io/mode'].orValue('') in ['warn', 'audit', 'disabled'])
    - name: objects
      expression: |-
        // Each list below has an entry for the new object and, on an UPDATE, one for the old.
        request.operation == 'UPDATE' ? [dyn(object), dyn(oldObject)] : [dyn(object)]
    - name: pods
      expression: |-
        variables.objects.map(o, (
          request.kind.kind == 'Pod' ? o :
          request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template :
          o.spec.template
        ).spec)
    - name: podPath
      expression: |-
        request.kind.kind == 'Pod' ? 'spec' :
        request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template.spec' :
        'spec.template.spec'
    - name: resources
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).map(c,
            [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].transformList(section, amounts,
              amounts.filter(r,
                (r.startsWith('deviceclass.resource.kubernetes.io/') ||
                 r.contains('/') && !r.contains('kubernetes.io/') && !r.startsWith('requests.')) &&
                string(amounts[r]) != '0' && (section == 0 || string(c.?resources.?limits[?r].orValue('0')) == '0')
              ).join(' ')
            ).join(' ')
          ).join(' ').split(' ').filter(r, r != '') +
          (pod.?schedulerName.orValue('') == 'kai-scheduler' ? ['gpu-fraction', 'gpu-memory'] : []).filter(r,
            (
              request.kind.kind == 'Pod' ? variables.objects[i] :
              request.kind.kind == 'CronJob' ? variables.objects[i].spec.jobTemplate.spec.template :
              variables.objects[i].spec.template
            ).?metadata.?annotations[?r].orValue('') != ''))
    - name: newClaims
      expression: |-
        variables.pods[0].?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue(''))),
          'words': (string(claim.name) + ' ' +
            string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))).lowerAscii()
        })
    - name: oldClaims
      expression: |-
        request.operation != 'UPDATE' ? [] : (
          request.kind.kind == 'Pod' ? dyn(oldObject) :
          request.kind.kind == 'CronJob' ? dyn(oldObject).spec.jobTemplate.spec.template :
          dyn(oldObject).spec.template
        ).spec.?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue(''))),
          'words': (string(claim.name) + ' ' +
            string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))).lowerAscii()
        })
    - name: replacedClaims
      expression: |-
        size(variables.newClaims.filter(claim, !variables.oldClaims.exists(old, old.name == claim.name || old.refersTo == claim.refersTo))) != 1 ? [] :
        [variables.oldClaims.filter(old, !variables.newClaims.exists(claim, old.name == claim.name || old.refersTo == claim.refersTo))]
          .map(vanished, size(vanished) == 1 ? vanished : [])[0]
    - name: requests
      expression: |-
        variables.pods.transformList(i, pod,
          variables.resources[i].map(r, r.startsWith('deviceclass.resource.kubernetes.io/'), string(r).substring(35)).map(class, {
            'by': dyn('extended'), 'name': dyn('deviceclass.resource.kubernetes.io/' + string(class)), 'words': dyn([string(class)]),
            'listed': dyn(
              class in ['dra.cpu', 'dra.memory', 'cpu.example.com'] || class.startsWith('dra.hugepages')
                ? 'ignored' :
              class in ['dra.net', 'dranet.net', 'multinic', 'mrdma.google.com', 'netdev.google.com',
               'efa.networking.k8s.aws', 'sriovnetwork.k8snetworkplumbingwg.io', 'net.example.com'] ||
              class.endsWith('.dra.net')
                ? 'network' :
              class == 'imex.nvidia.com' || class.matches('^compute-domain.*\\.nvidia\\.com$')
                ? 'interconnect' :
              class in ['gpu.nvidia.com', 'mig.nvidia.com', 'gpu.amd.com', 'gpu.intel.com', 'gaudi.intel.com',
               'tpu.google.com', 'neuron.aws.com', 'npu.huawei.com'] || class.endsWith('.gpu.nvidia.com')
                ? 'accelerator' :
              '')
          }) +
          variables.resources[i].filter(r, !r.startsWith('deviceclass.resource.kubernetes.io/')).map(r, {
            'by': dyn('extended'), 'name': dyn(r), 'words': dyn([string(r)]),
            'listed': dyn(
              r in ['cloud.google.com/pod-slots', 'vpc.amazonaws.com/PrivateIPv4Address'] ||
              r.endsWith('-eni') || r.endsWith('/eni') || r.endsWith('/eni-ip') ||
              r.matches('^.*\\.network\\.kubevirt\\.io/.*$') || r.endsWith('/fuse') || r.endsWith('/kvm') ||
              r.endsWith('/tun') || r.startsWith('devices.kubevirt.io/') ||
              r.startsWith('smarter-devices/') || r.startsWith('sgx.intel.com/') ||
              r.matches('^gpu\\.intel\\.com/.*monitoring$') ||
              r.startsWith('management.workload.openshift.io/')
                ? 'ignored' :
              r in ['vpc.amazonaws.com/efa', 'nvidia.com/hostdev', 'nvidia.com/mlnxnics'] ||
              r.startsWith('rdma/') || r.startsWith('nvidia.com/rdma') ||
              r.startsWith('networking.gke.io.networks/')
                ? 'network' :
              r in ['nvidia.com/pgpu', 'nvidia.com/priority', 'habana.ai/gaudi', 'google.com/tpu',
               'cambricon.com/vmlu', 'vastaitech.com/va'] || r.startsWith('nvidia.com/gpu') ||
              r.startsWith('nvidia.com/mig-') || r.startsWith('nvidia.com/AD1') ||
              r.startsWith('nvidia.com/GA1') || r.startsWith('nvidia.com/GB') ||
              r.startsWith('nvidia.com/GH1') || r.startsWith('nvidia.com/GV1') ||
              r.startsWith('nvidia.com/TU1') || r.startsWith('nvidia.com/GRID') ||
              r.startsWith('nvidia.com/NVIDIA_') || r.startsWith('amd.com/gpu') ||
              r.matches('^amd\\.com/.*px_nps.*$') || r.startsWith('gpu.intel.com/') ||
              r.startsWith('aws.amazon.com/neuron') || r.startsWith('huawei.com/Ascend') ||
              r.startsWith('hygon.com/dcu') || r.startsWith('cambricon.com/mlu') ||
              r.startsWith('iluvatar.ai/') || r.startsWith('metax-tech.com/') ||
              r.startsWith('mthreads.com/') || r.startsWith('enflame.com/') ||
              r.startsWith('kunlunxin.com/') || r.startsWith('alibabacloud.com/ppu') ||
              r.startsWith('vke.volcengine.com/mgpu-') || r.startsWith('furiosa.ai/') ||
              r.startsWith('rebellions.ai/') || r.startsWith('tenstorrent.com/')
                ? 'accelerator' :
              '')
          }) +
          (i == 0 ? variables.newClaims : variables.oldClaims).map(claim, {
            'by': dyn(claim.by), 'name': dyn(claim.name),
            'words': dyn([string(claim.words)] + (i > 0 ? [] :
              (variables.oldClaims.filter(old, old.name == claim.name) +
               variables.oldClaims.filter(old, old.refersTo == claim.refersTo) +
               variables.replacedClaims
              ).transformList(position, old,
                position == 0 && old.words != claim.words && !(
                  ['(^|[^a-z0-9])(nvidia|a100|h100|h200|b200|gb200)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(amd)($|[^a-z0-9])', '(^|[^a-z0-9])(intel|habana|gaudi)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(huawei|ascend)($|[^a-z0-9])', '(^|[^a-z0-9])(cambricon)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(hygon)($|[^a-z0-9])', '(^|[^a-z0-9])(iluvatar)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(metax)($|[^a-z0-9])', '(^|[^a-z0-9])(mthreads)($|[^a-z0-9])',
                   '(^|[^a-z0-9])[0-9]*(gpu|vgpu|mig)s?[0-9]*($|[^a-z0-9])',
                   '(^|[^a-z0-9])[0-9]*(npu|tpu|neuron|neuroncore|gaudi|ascend)s?[0-9]*($|[^a-z0-9])'].exists(regex, claim.words.matches(regex) && !old.words.matches(regex))),
                string(old.words)))),
            'listed': dyn('')
          }))
    - name: devices
      expression: |-
        variables.pods.transformList(i, pod,
          variables.requests[i].map(r,
            r.words.map(words, {
              'by': dyn(r.by), 'name': dyn(r.name), 'words': dyn(words.lowerAscii()),
              'kinds': dyn(r.listed != '' ? [string(r.listed)] :
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(nic|rdma|erdma|mrdma|roce|efa|netdev|sriov|dranet|infiniband|mellanox|mlnx|mlxnic|intelnic)s?[0-9]*($|[^a-z0-9])')
                  ? ['network'] : []) +
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(imex|compute-domain|computedomain|channel)s?[0-9]*($|[^a-z0-9])')
                  ? ['interconnect'] : []) +
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(gpu|vgpu|cgpu|qgpu|vcuda|mig|tpu|npu|neuron|gaudi|ascend|qaic|spyre|accelerator)s?[0-9]*($|[^a-z0-9])')
                  ? ['accelerator'] : []))
            })
          ).map(readings, (readings.filter(device, size(device.kinds) > 0) + readings)[0]
          ).filter(device, device.kinds != ['ignored']))
    - name: conflicts
      expression: |-
        variables.pods.transformList(i, pod,
          variables.devices[i].filter(claim, claim.by != 'extended').map(claim, {
            'claim': dyn(claim),
            'resources': dyn(variables.devices[i].filter(r, r.by == 'extended' && (
              size(claim.kinds) == 0 || size(r.kinds) == 0 ||
              claim.kinds.exists(kind, kind in r.kinds && kind != 'ignored')
            )))
          }).filter(conflict, size(conflict.resources) > 0))
    - name: one_device_path_violations
      expression: |-
        variables.pods.transformList(i, pod,
          variables.conflicts[i].map(conflict, size(conflict.resources)).sum())
    - name: one_device_path_findings
      expression: |-
        variables.pods.transformList(i, pod,
          variables.conflicts[i].map(conflict,
            variables.podPath + '.resourceClaims: claim "' + string(conflict.claim.name) + '" and ' +
            string(conflict.resources[0].name) +
            ' may ask for the same device; keep one of the two, or let the names of the claim and its source say its kind (rdma, imex) and no other' +
            ('accelerator' in conflict.claim.kinds && 'accelerator' in conflict.resources[0].kinds
              ? '. If no claim is for the same maker and type of accelerator as an extended resource, ' +
                'set `mixing: different-devices` for this rule in the policy'
              : '')))
    - name: claimedVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          pod.?volumes.orValue([]).filter(v, has(v.persistentVolumeClaim)).map(v, string(v.name)) +
          (request.kind.kind == 'StatefulSet' ? variables.objects[i].spec.?volumeClaimTemplates.orValue([]) : [])
            .map(claim, string(claim.?metadata.?name.orValue(''))))
    - name: persistentVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          variables.claimedVolumes[i] +
          pod.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, string(v.name)))
    - name: containersWithOptions
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).filter(c,
            (c.?securityContext.?seLinuxOptions.hasValue() || pod.?securityContext.?seLinuxOptions.hasValue()) &&
            pod.?os.?name.orValue('') != 'windows'
          ).map(c,
            [c.?securityContext.?seLinuxOptions.orValue(pod.?securityContext.?seLinuxOptions.orValue({}))].map(options, {
              'label': dyn(!has(options.user) && !has(options.level) ? '' :
                string(options.?user.orValue('system_u')) + ' ' + string(options.?level.orValue(''))),
              'isExplicit': dyn(has(options.user) || has(options.level)),
              'isRandom': dyn(size(options) > 0 && !has(options.level)),
              'volumes': dyn(c.?volumeMounts.orValue([]).map(mount, mount.name))
            })[0]))
    - name: labelledContainers
      expression: |-
        variables.pods.transformList(i, pod,
          variables.containersWithOptions[i].filter(c, c.isExplicit))
    - name: clashingVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          variables.persistentVolumes[i].transformList(position, volume,
            [
              variables.labelledContainers[i].filter(c, volume in c.volumes).map(c, string(c.label))
            ].map(labels,
              size(labels.transformList(position, label, labels.indexOf(label) == position, label)))[0] > 1 &&
            variables.persistentVolumes[i].indexOf(volume) == position,
            volume))
    - name: selinux_label_clash_violations
      expression: |-
        variables.pods.transformList(i, pod,
          variables.clashingVolumes[i].map(volume,
            [
              variables.labelledContainers[i].filter(c, volume in c.volumes).map(c, string(c.label))
            ].map(labels,
              size(labels.transformList(position, label, labels.indexOf(label) == position, label)))[0] - 1
          ).sum())
    - name: selinux_label_clash_findings
      expression: |-
        variables.pods.transformList(i, pod,
          variables.clashingVolumes[i].map(volume,
            variables.podPath + '.volumes: containers mount volume "' + string(volume) + '" with different SELinux labels; ' +
            'give both the same seLinuxOptions user and level, or separate volumes; Recursive does not help' +
            (variables.containersWithOptions[i].exists(c, c.isRandom && volume in c.volumes) ?
              '. Add a level to seLinuxOptions, or remove them: without one, the kubelet draws a random level for each mount' : '')))
  validations:
    - expression: |-
        ![
          variables.pods[0]
        ].all(pod,
          has(pod.resourceClaims)) ||
        size(variables.one_device_path_findings[0]) == 0 ||
        variables.enforcing && (
          size(variables.one_device_path_violations) > 1 && variables.one_device_path_violations[0] <= variables.one_device_path_violations[1])
      message: |-
        one-device-path: A pod has both an extended resource and a claim, which may ask for the same kind of device. See `devicegate explain one-device-path`.
      messageExpression: |-
        'one-device-path: ' + string(variables.one_device_path_findings[0][0]) + '. To read more, run `devicegate explain one-device-path`'
      reason: Forbidden
    - expression: |-
        ![
          variables.pods[0]
        ].all(pod,
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue()))) ||
        size(variables.selinux_label_clash_findings[0]) == 0 ||
        variables.enforcing && (
          size(variables.selinux_label_clash_violations) > 1 && variables.selinux_label_clash_violations[0] <= variables.selinux_label_clash_violations[1])
      message: |-
        selinux-label-clash: Two containers of one pod mount one persistent volume with different SELinux labels. See `devicegate explain selinux-label-clash`.
      messageExpression: |-
        'selinux-label-clash: ' + string(variables.selinux_label_clash_findings[0][0]) + '. To read more, run `devicegate explain selinux-label-clash`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-workload-rules-enforce-deny.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-workload-rules-enforce.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [warn, audit, disabled]
    objectSelector: {}
  validationActions: [Deny, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-workload-rules-enforce-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-workload-rules-enforce.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [warn]
    objectSelector: {}
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-workload-rules-enforce-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-workload-rules-enforce.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-pinned-device-path.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        [
          (request.kind.kind == 'Pod' ? dyn(object) :
          request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template :
          dyn(object).spec.template).spec
        ].all(pod,
          has(pod.resourceClaims) ||
          (has(pod.containers) && pod.containers.exists(c,
             has(c.resources.limits) && c.resources.limits.exists(r, r.contains('/')) ||
             has(c.resources.requests) && c.resources.requests.exists(r, r.contains('/'))) ||
           has(pod.initContainers) && pod.initContainers.exists(c,
             has(c.resources.limits) && c.resources.limits.exists(r, r.contains('/')) ||
             has(c.resources.requests) && c.resources.requests.exists(r, r.contains('/'))) ||
           has(pod.schedulerName) && pod.schedulerName == 'kai-scheduler')) &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
        !(request.kind.kind in ['Pod', 'ReplicaSet', 'Job'] && (
          request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
          request.userInfo.?username.orValue('').startsWith('system:node:')))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
        - key: devicegate.io/device-path
          operator: In
          values: [extended, claim]
    objectSelector: {}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        scope: Namespaced
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs, jobs]
        scope: Namespaced
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [replicationcontrollers]
        scope: Namespaced
  variables:
    - name: namespaceLabels
      expression: |-
        dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})
    - name: enforcing
      expression: |-
        !(variables.namespaceLabels[?'devicegate.io/mode'].orValue('') in ['warn', 'audit', 'disabled'])
    - name: objects
      expression: |-
        // Each list below has an entry for the new object and, on an UPDATE, one for the old.
        request.operation == 'UPDATE' ? [dyn(object), dyn(oldObject)] : [dyn(object)]
    - name: pods
      expression: |-
        variables.objects.map(o, (
          request.kind.kind == 'Pod' ? o :
          request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template :
          o.spec.template
        ).spec)
    - name: podPath
      expression: |-
        request.kind.kind == 'Pod' ? 'spec' :
        request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template.spec' :
        'spec.template.spec'
    - name: resources
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).map(c,
            [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].transformList(section, amounts,
              amounts.filter(r,
                (r.startsWith('deviceclass.resource.kubernetes.io/') ||
                 r.contains('/') && !r.contains('kubernetes.io/') && !r.startsWith('requests.')) &&
                string(amounts[r]) != '0' && (section == 0 || string(c.?resources.?limits[?r].orValue('0')) == '0')
              ).join(' ')
            ).join(' ')
          ).join(' ').split(' ').filter(r, r != '') +
          (pod.?schedulerName.orValue('') == 'kai-scheduler' ? ['gpu-fraction', 'gpu-memory'] : []).filter(r,
            (
              request.kind.kind == 'Pod' ? variables.objects[i] :
              request.kind.kind == 'CronJob' ? variables.objects[i].spec.jobTemplate.spec.template :
              variables.objects[i].spec.template
            ).?metadata.?annotations[?r].orValue('') != ''))
    - name: newClaims
      expression: |-
        variables.pods[0].?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue(''))),
          'words': (string(claim.name) + ' ' +
            string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))).lowerAscii()
        })
    - name: oldClaims
      expression: |-
        request.operation != 'UPDATE' ? [] : (
          request.kind.kind == 'Pod' ? dyn(oldObject) :
          request.kind.kind == 'CronJob' ? dyn(oldObject).spec.jobTemplate.spec.template :
          dyn(oldObject).spec.template
        ).spec.?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue(''))),
          'words': (string(claim.name) + ' ' +
            string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))).lowerAscii()
        })
    - name: replacedClaims
      expression: |-
        size(variables.newClaims.filter(claim, !variables.oldClaims.exists(old, old.name == claim.name || old.refersTo == claim.refersTo))) != 1 ? [] :
        [variables.oldClaims.filter(old, !variables.newClaims.exists(claim, old.name == claim.name || old.refersTo == claim.refersTo))]
          .map(vanished, size(vanished) == 1 ? vanished : [])[0]
    - name: requests
      expression: |-
        variables.pods.transformList(i, pod,
          variables.resources[i].map(r, r.startsWith('deviceclass.resource.kubernetes.io/'), string(r).substring(35)).map(class, {
            'by': dyn('extended'), 'name': dyn('deviceclass.resource.kubernetes.io/' + string(class)), 'words': dyn([string(class)]),
            'listed': dyn(
              class in ['dra.cpu', 'dra.memory', 'cpu.example.com'] || class.startsWith('dra.hugepages')
                ? 'ignored' :
              class in ['dra.net', 'dranet.net', 'multinic', 'mrdma.google.com', 'netdev.google.com',
               'efa.networking.k8s.aws', 'sriovnetwork.k8snetworkplumbingwg.io', 'net.example.com'] ||
              class.endsWith('.dra.net')
                ? 'network' :
              class == 'imex.nvidia.com' || class.matches('^compute-domain.*\\.nvidia\\.com$')
                ? 'interconnect' :
              class in ['gpu.nvidia.com', 'mig.nvidia.com', 'gpu.amd.com', 'gpu.intel.com', 'gaudi.intel.com',
               'tpu.google.com', 'neuron.aws.com', 'npu.huawei.com'] || class.endsWith('.gpu.nvidia.com')
                ? 'accelerator' :
              '')
          }) +
          variables.resources[i].filter(r, !r.startsWith('deviceclass.resource.kubernetes.io/')).map(r, {
            'by': dyn('extended'), 'name': dyn(r), 'words': dyn([string(r)]),
            'listed': dyn(
              r in ['cloud.google.com/pod-slots', 'vpc.amazonaws.com/PrivateIPv4Address'] ||
              r.endsWith('-eni') || r.endsWith('/eni') || r.endsWith('/eni-ip') ||
              r.matches('^.*\\.network\\.kubevirt\\.io/.*$') || r.endsWith('/fuse') || r.endsWith('/kvm') ||
              r.endsWith('/tun') || r.startsWith('devices.kubevirt.io/') ||
              r.startsWith('smarter-devices/') || r.startsWith('sgx.intel.com/') ||
              r.matches('^gpu\\.intel\\.com/.*monitoring$') ||
              r.startsWith('management.workload.openshift.io/')
                ? 'ignored' :
              r in ['vpc.amazonaws.com/efa', 'nvidia.com/hostdev', 'nvidia.com/mlnxnics'] ||
              r.startsWith('rdma/') || r.startsWith('nvidia.com/rdma') ||
              r.startsWith('networking.gke.io.networks/')
                ? 'network' :
              r in ['nvidia.com/pgpu', 'nvidia.com/priority', 'habana.ai/gaudi', 'google.com/tpu',
               'cambricon.com/vmlu', 'vastaitech.com/va'] || r.startsWith('nvidia.com/gpu') ||
              r.startsWith('nvidia.com/mig-') || r.startsWith('nvidia.com/AD1') ||
              r.startsWith('nvidia.com/GA1') || r.startsWith('nvidia.com/GB') ||
              r.startsWith('nvidia.com/GH1') || r.startsWith('nvidia.com/GV1') ||
              r.startsWith('nvidia.com/TU1') || r.startsWith('nvidia.com/GRID') ||
              r.startsWith('nvidia.com/NVIDIA_') || r.startsWith('amd.com/gpu') ||
              r.matches('^amd\\.com/.*px_nps.*$') || r.startsWith('gpu.intel.com/') ||
              r.startsWith('aws.amazon.com/neuron') || r.startsWith('huawei.com/Ascend') ||
              r.startsWith('hygon.com/dcu') || r.startsWith('cambricon.com/mlu') ||
              r.startsWith('iluvatar.ai/') || r.startsWith('metax-tech.com/') ||
              r.startsWith('mthreads.com/') || r.startsWith('enflame.com/') ||
              r.startsWith('kunlunxin.com/') || r.startsWith('alibabacloud.com/ppu') ||
              r.startsWith('vke.volcengine.com/mgpu-') || r.startsWith('furiosa.ai/') ||
              r.startsWith('rebellions.ai/') || r.startsWith('tenstorrent.com/')
                ? 'accelerator' :
              '')
          }) +
          (i == 0 ? variables.newClaims : variables.oldClaims).map(claim, {
            'by': dyn(claim.by), 'name': dyn(claim.name),
            'words': dyn([string(claim.words)] + (i > 0 ? [] :
              (variables.oldClaims.filter(old, old.name == claim.name) +
               variables.oldClaims.filter(old, old.refersTo == claim.refersTo) +
               variables.replacedClaims
              ).transformList(position, old,
                position == 0 && old.words != claim.words && !(
                  ['(^|[^a-z0-9])(nvidia|a100|h100|h200|b200|gb200)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(amd)($|[^a-z0-9])', '(^|[^a-z0-9])(intel|habana|gaudi)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(huawei|ascend)($|[^a-z0-9])', '(^|[^a-z0-9])(cambricon)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(hygon)($|[^a-z0-9])', '(^|[^a-z0-9])(iluvatar)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(metax)($|[^a-z0-9])', '(^|[^a-z0-9])(mthreads)($|[^a-z0-9])',
                   '(^|[^a-z0-9])[0-9]*(gpu|vgpu|mig)s?[0-9]*($|[^a-z0-9])',
                   '(^|[^a-z0-9])[0-9]*(npu|tpu|neuron|neuroncore|gaudi|ascend)s?[0-9]*($|[^a-z0-9])'].exists(regex, claim.words.matches(regex) && !old.words.matches(regex))),
                string(old.words)))),
            'listed': dyn('')
          }))
    - name: devices
      expression: |-
        variables.pods.transformList(i, pod,
          variables.requests[i].map(r,
            r.words.map(words, {
              'by': dyn(r.by), 'name': dyn(r.name), 'words': dyn(words.lowerAscii()),
              'kinds': dyn(r.listed != '' ? [string(r.listed)] :
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(nic|rdma|erdma|mrdma|roce|efa|netdev|sriov|dranet|infiniband|mellanox|mlnx|mlxnic|intelnic)s?[0-9]*($|[^a-z0-9])')
                  ? ['network'] : []) +
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(imex|compute-domain|computedomain|channel)s?[0-9]*($|[^a-z0-9])')
                  ? ['interconnect'] : []) +
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(gpu|vgpu|cgpu|qgpu|vcuda|mig|tpu|npu|neuron|gaudi|ascend|qaic|spyre|accelerator)s?[0-9]*($|[^a-z0-9])')
                  ? ['accelerator'] : []))
            })
          ).map(readings, (readings.filter(device, size(device.kinds) > 0) + readings)[0]
          ).filter(device, device.kinds != ['ignored']))
    - name: pinned
      expression: |-
        variables.namespaceLabels[?'devicegate.io/device-path'].orValue('') in ['extended', 'claim']
          ? string(variables.namespaceLabels['devicegate.io/device-path']) : ''
    - name: findings
      expression: |-
        variables.pods.transformList(i, pod,
          (variables.pinned == '' ? [] : variables.devices[i]).filter(device,
            'accelerator' in device.kinds && (
              variables.pinned == 'claim' && device.by == 'extended' ||
              variables.pinned == 'extended' && device.by != 'extended')
          ).map(device, device.by == 'extended'
            ? variables.podPath + '.containers: ' + string(device.name) +
              ' is an extended resource, but accelerators are pinned to claims here; use a ResourceClaimTemplate; ' +
              '`devicegate migrate --to claim FILE` rewrites your manifest that way'
            : variables.podPath + '.resourceClaims: claim "' + string(device.name) +
              '" asks for an accelerator, but those are pinned to extended resources here; use resources.limits, ' +
              'as in `limits: {nvidia.com/gpu: 1}` for one NVIDIA GPU'))
  validations:
    - expression: |-
        size(variables.findings[0]) == 0 ||
        variables.enforcing && (
          size(variables.findings) > 1 && size(variables.findings[0]) <= size(variables.findings[1]))
      message: |-
        pinned-device-path: A pod requests an accelerator by one device path, in a namespace that is pinned to the other. See `devicegate explain pinned-device-path`.
      messageExpression: |-
        'pinned-device-path: ' + string(variables.findings[0][0]) + '. To read more, run `devicegate explain pinned-device-path`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-pinned-device-path-deny.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-pinned-device-path.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [warn, audit, disabled]
    objectSelector: {}
  validationActions: [Deny, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-pinned-device-path-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-pinned-device-path.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [warn]
    objectSelector: {}
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-pinned-device-path-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-pinned-device-path.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-dra-api-version.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        (request.requestKind.version == 'v1beta1' || request.requestKind.version.contains('alpha')) &&
        request.kind.kind != 'DeviceTaintRule' &&
        !(
          request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
          request.userInfo.?username.orValue('').startsWith('system:node:') ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:') && request.kind.kind == 'ResourceSlice') &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
        (request.operation == 'CREATE' ||
         request.operation == 'UPDATE' && dyn(object).spec != dyn(oldObject).spec)
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1]
        operations: [CREATE, UPDATE]
        resources: [deviceclasses, resourceslices]
        scope: Cluster
  variables:
    - name: findings
      expression: |-
        ['apiVersion: this ' + request.kind.kind + ' is written as resource.k8s.io/' + request.requestKind.version +
         '; write resource.k8s.io/v1. `devicegate fix` rewrites a file']
  validations:
    - expression: |-
        size(variables.findings) == 0
      message: |-
        dra-api-version: A ResourceClaim, ResourceClaimTemplate, DeviceClass or ResourceSlice is written as v1beta1 or an alpha version. See `devicegate explain dra-api-version`.
      messageExpression: |-
        'dra-api-version: ' + string(variables.findings[0]) + '. To read more, run `devicegate explain dra-api-version`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-version-deny.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-version.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [warn, audit, disabled]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
  validationActions: [Deny, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-version-deny-cluster.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-version.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1]
        operations: [CREATE, UPDATE]
        resources: [deviceclasses, resourceslices]
        scope: Cluster
  validationActions: [Deny, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-version-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-version.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [warn]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-version-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-version.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-dra-api-deprecated.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        request.requestKind.version != 'v1' && !(
          (request.requestKind.version == 'v1beta1' || request.requestKind.version.contains('alpha')) &&
          request.kind.kind != 'DeviceTaintRule' &&
          !(
            request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
            request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
            request.userInfo.?username.orValue('').startsWith('system:node:') ||
            request.userInfo.?username.orValue('').startsWith('system:serviceaccount:') && request.kind.kind == 'ResourceSlice') &&
          !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
          (request.operation == 'CREATE' ||
           request.operation == 'UPDATE' && dyn(object).spec != dyn(oldObject).spec))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1, v1beta2]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1, v1beta2]
        operations: [CREATE, UPDATE]
        resources: [deviceclasses, resourceslices, devicetaintrules]
        scope: Cluster
  variables:
    - name: findings
      expression: |-
        ['apiVersion: this ' + request.kind.kind + ' is written as resource.k8s.io/' + request.requestKind.version +
         ', which is deprecated; write resource.k8s.io/v1' +
         (request.kind.kind == 'DeviceTaintRule' ? ' once the cluster runs 1.37' : '')]
  validations:
    - expression: |-
        size(variables.findings) == 0
      message: |-
        dra-api-deprecated: A DRA object is written as v1beta2, or in an older version by a request that `dra-api-version` admits. See `devicegate explain dra-api-deprecated`.
      messageExpression: |-
        'dra-api-deprecated: ' + string(variables.findings[0]) + '. To read more, run `devicegate explain dra-api-deprecated`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-deprecated-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-deprecated.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [audit, disabled]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1, v1beta2]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-deprecated-warn-cluster.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-deprecated.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1, v1beta2]
        operations: [CREATE, UPDATE]
        resources: [deviceclasses, resourceslices, devicetaintrules]
        scope: Cluster
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-dra-api-deprecated-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-dra-api-deprecated.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
    resourceRules:
      - apiGroups: [resource.k8s.io]
        apiVersions: [v1alpha3, v1beta1, v1beta2]
        operations: [CREATE, UPDATE]
        resources: [resourceclaims, resourceclaimtemplates]
        scope: Namespaced
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-gpu-max-surge.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        [
          (request.kind.kind == 'Pod' ? dyn(object) :
          request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template :
          dyn(object).spec.template).spec
        ].all(pod,
          request.operation == 'UPDATE' && (
            dyn(object).metadata.?annotations[?'devicegate.io/original-strategy'].hasValue() ||
            dyn(oldObject).metadata.?annotations[?'devicegate.io/original-strategy'].hasValue()) ||
          dyn(object).spec.strategy.type == 'RollingUpdate' &&
          (string(dyn(object).spec.strategy.rollingUpdate.maxSurge).matches('^0+%?$')
            ? string(dyn(object).spec.strategy.rollingUpdate.maxUnavailable).matches('^0+%?$')
            : !(string(dyn(object).metadata.?annotations[?'devicegate.io/allow-surge'].orValue('')) == 'true')) &&
          (
            has(pod.resourceClaims) ||
            (has(pod.containers) && pod.containers.exists(c,
               has(c.resources.limits) && c.resources.limits.exists(r, r.contains('/')) ||
               has(c.resources.requests) && c.resources.requests.exists(r, r.contains('/'))) ||
             has(pod.initContainers) && pod.initContainers.exists(c,
               has(c.resources.limits) && c.resources.limits.exists(r, r.contains('/')) ||
               has(c.resources.requests) && c.resources.requests.exists(r, r.contains('/'))) ||
             has(pod.schedulerName) && pod.schedulerName == 'kai-scheduler'))) &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
    objectSelector: {}
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments]
        scope: Namespaced
  variables:
    - name: namespaceLabels
      expression: |-
        dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})
    - name: enforcing
      expression: |-
        !(variables.namespaceLabels[?'devicegate.io/mode'].orValue('') in ['warn', 'audit', 'disabled'])
    - name: objects
      expression: |-
        // Each list below has an entry for the new object and, on an UPDATE, one for the old.
        request.operation == 'UPDATE' ? [dyn(object), dyn(oldObject)] : [dyn(object)]
    - name: pods
      expression: |-
        variables.objects.map(o, (
          request.kind.kind == 'Pod' ? o :
          request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template :
          o.spec.template
        ).spec)
    - name: isExcepted
      expression: "false"
    - name: resources
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).map(c,
            [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].transformList(section, amounts,
              amounts.filter(r,
                (r.startsWith('deviceclass.resource.kubernetes.io/') ||
                 r.contains('/') && !r.contains('kubernetes.io/') && !r.startsWith('requests.')) &&
                string(amounts[r]) != '0' && (section == 0 || string(c.?resources.?limits[?r].orValue('0')) == '0')
              ).join(' ')
            ).join(' ')
          ).join(' ').split(' ').filter(r, r != '') +
          (pod.?schedulerName.orValue('') == 'kai-scheduler' ? ['gpu-fraction', 'gpu-memory'] : []).filter(r,
            (
              request.kind.kind == 'Pod' ? variables.objects[i] :
              request.kind.kind == 'CronJob' ? variables.objects[i].spec.jobTemplate.spec.template :
              variables.objects[i].spec.template
            ).?metadata.?annotations[?r].orValue('') != ''))
    - name: newClaims
      expression: |-
        variables.pods[0].?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue(''))),
          'words': (string(claim.name) + ' ' +
            string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))).lowerAscii()
        })
    - name: oldClaims
      expression: |-
        request.operation != 'UPDATE' ? [] : (
          request.kind.kind == 'Pod' ? dyn(oldObject) :
          request.kind.kind == 'CronJob' ? dyn(oldObject).spec.jobTemplate.spec.template :
          dyn(oldObject).spec.template
        ).spec.?resourceClaims.orValue([]).map(claim, {
          'by': has(claim.resourceClaimTemplateName) ? 'template' : 'claim',
          'name': string(claim.name),
          'refersTo': string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue(''))),
          'words': (string(claim.name) + ' ' +
            string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))).lowerAscii()
        })
    - name: replacedClaims
      expression: |-
        size(variables.newClaims.filter(claim, !variables.oldClaims.exists(old, old.name == claim.name || old.refersTo == claim.refersTo))) != 1 ? [] :
        [variables.oldClaims.filter(old, !variables.newClaims.exists(claim, old.name == claim.name || old.refersTo == claim.refersTo))]
          .map(vanished, size(vanished) == 1 ? vanished : [])[0]
    - name: requests
      expression: |-
        variables.pods.transformList(i, pod,
          variables.resources[i].map(r, r.startsWith('deviceclass.resource.kubernetes.io/'), string(r).substring(35)).map(class, {
            'by': dyn('extended'), 'name': dyn('deviceclass.resource.kubernetes.io/' + string(class)), 'words': dyn([string(class)]),
            'listed': dyn(
              class in ['dra.cpu', 'dra.memory', 'cpu.example.com'] || class.startsWith('dra.hugepages')
                ? 'ignored' :
              class in ['dra.net', 'dranet.net', 'multinic', 'mrdma.google.com', 'netdev.google.com',
               'efa.networking.k8s.aws', 'sriovnetwork.k8snetworkplumbingwg.io', 'net.example.com'] ||
              class.endsWith('.dra.net')
                ? 'network' :
              class == 'imex.nvidia.com' || class.matches('^compute-domain.*\\.nvidia\\.com$')
                ? 'interconnect' :
              class in ['gpu.nvidia.com', 'mig.nvidia.com', 'gpu.amd.com', 'gpu.intel.com', 'gaudi.intel.com',
               'tpu.google.com', 'neuron.aws.com', 'npu.huawei.com'] || class.endsWith('.gpu.nvidia.com')
                ? 'accelerator' :
              '')
          }) +
          variables.resources[i].filter(r, !r.startsWith('deviceclass.resource.kubernetes.io/')).map(r, {
            'by': dyn('extended'), 'name': dyn(r), 'words': dyn([string(r)]),
            'listed': dyn(
              r in ['cloud.google.com/pod-slots', 'vpc.amazonaws.com/PrivateIPv4Address'] ||
              r.endsWith('-eni') || r.endsWith('/eni') || r.endsWith('/eni-ip') ||
              r.matches('^.*\\.network\\.kubevirt\\.io/.*$') || r.endsWith('/fuse') || r.endsWith('/kvm') ||
              r.endsWith('/tun') || r.startsWith('devices.kubevirt.io/') ||
              r.startsWith('smarter-devices/') || r.startsWith('sgx.intel.com/') ||
              r.matches('^gpu\\.intel\\.com/.*monitoring$') ||
              r.startsWith('management.workload.openshift.io/')
                ? 'ignored' :
              r in ['vpc.amazonaws.com/efa', 'nvidia.com/hostdev', 'nvidia.com/mlnxnics'] ||
              r.startsWith('rdma/') || r.startsWith('nvidia.com/rdma') ||
              r.startsWith('networking.gke.io.networks/')
                ? 'network' :
              r in ['nvidia.com/pgpu', 'nvidia.com/priority', 'habana.ai/gaudi', 'google.com/tpu',
               'cambricon.com/vmlu', 'vastaitech.com/va'] || r.startsWith('nvidia.com/gpu') ||
              r.startsWith('nvidia.com/mig-') || r.startsWith('nvidia.com/AD1') ||
              r.startsWith('nvidia.com/GA1') || r.startsWith('nvidia.com/GB') ||
              r.startsWith('nvidia.com/GH1') || r.startsWith('nvidia.com/GV1') ||
              r.startsWith('nvidia.com/TU1') || r.startsWith('nvidia.com/GRID') ||
              r.startsWith('nvidia.com/NVIDIA_') || r.startsWith('amd.com/gpu') ||
              r.matches('^amd\\.com/.*px_nps.*$') || r.startsWith('gpu.intel.com/') ||
              r.startsWith('aws.amazon.com/neuron') || r.startsWith('huawei.com/Ascend') ||
              r.startsWith('hygon.com/dcu') || r.startsWith('cambricon.com/mlu') ||
              r.startsWith('iluvatar.ai/') || r.startsWith('metax-tech.com/') ||
              r.startsWith('mthreads.com/') || r.startsWith('enflame.com/') ||
              r.startsWith('kunlunxin.com/') || r.startsWith('alibabacloud.com/ppu') ||
              r.startsWith('vke.volcengine.com/mgpu-') || r.startsWith('furiosa.ai/') ||
              r.startsWith('rebellions.ai/') || r.startsWith('tenstorrent.com/')
                ? 'accelerator' :
              '')
          }) +
          (i == 0 ? variables.newClaims : variables.oldClaims).map(claim, {
            'by': dyn(claim.by), 'name': dyn(claim.name),
            'words': dyn([string(claim.words)] + (i > 0 ? [] :
              (variables.oldClaims.filter(old, old.name == claim.name) +
               variables.oldClaims.filter(old, old.refersTo == claim.refersTo) +
               variables.replacedClaims
              ).transformList(position, old,
                position == 0 && old.words != claim.words && !(
                  ['(^|[^a-z0-9])(nvidia|a100|h100|h200|b200|gb200)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(amd)($|[^a-z0-9])', '(^|[^a-z0-9])(intel|habana|gaudi)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(huawei|ascend)($|[^a-z0-9])', '(^|[^a-z0-9])(cambricon)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(hygon)($|[^a-z0-9])', '(^|[^a-z0-9])(iluvatar)($|[^a-z0-9])',
                   '(^|[^a-z0-9])(metax)($|[^a-z0-9])', '(^|[^a-z0-9])(mthreads)($|[^a-z0-9])',
                   '(^|[^a-z0-9])[0-9]*(gpu|vgpu|mig)s?[0-9]*($|[^a-z0-9])',
                   '(^|[^a-z0-9])[0-9]*(npu|tpu|neuron|neuroncore|gaudi|ascend)s?[0-9]*($|[^a-z0-9])'].exists(regex, claim.words.matches(regex) && !old.words.matches(regex))),
                string(old.words)))),
            'listed': dyn('')
          }))
    - name: devices
      expression: |-
        variables.pods.transformList(i, pod,
          variables.requests[i].map(r,
            r.words.map(words, {
              'by': dyn(r.by), 'name': dyn(r.name), 'words': dyn(words.lowerAscii()),
              'kinds': dyn(r.listed != '' ? [string(r.listed)] :
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(nic|rdma|erdma|mrdma|roce|efa|netdev|sriov|dranet|infiniband|mellanox|mlnx|mlxnic|intelnic)s?[0-9]*($|[^a-z0-9])')
                  ? ['network'] : []) +
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(imex|compute-domain|computedomain|channel)s?[0-9]*($|[^a-z0-9])')
                  ? ['interconnect'] : []) +
                (words.lowerAscii().matches(
                  '(^|[^a-z0-9])[0-9]*(gpu|vgpu|cgpu|qgpu|vcuda|mig|tpu|npu|neuron|gaudi|ascend|qaic|spyre|accelerator)s?[0-9]*($|[^a-z0-9])')
                  ? ['accelerator'] : []))
            })
          ).map(readings, (readings.filter(device, size(device.kinds) > 0) + readings)[0]
          ).filter(device, device.kinds != ['ignored']))
    - name: recordText
      expression: "string(dyn(object).metadata.?annotations[?'devicegate.io/original-strategy'].orValue(''))"
    - name: storedText
      expression: |-
        request.operation == 'UPDATE' ? string(dyn(oldObject).metadata.?annotations[?'devicegate.io/original-strategy'].orValue('')) : ''
    - name: nextGeneration
      expression: |-
        request.operation == 'UPDATE' ? string(dyn(oldObject).metadata.?generation.orValue(0) + 1) : '1'
    - name: isRecordFresh
      expression: |-
        variables.recordText.matches('^maxSurge=(0|[1-9][0-9]{0,8})%? maxUnavailable=(0|[1-9][0-9]{0,8}|(100|[1-9]?[0-9])%) state=(zero|surging) generation=(0|[1-9][0-9]{0,8})$') &&
        (!(request.operation == 'UPDATE') || variables.recordText != variables.storedText &&
          variables.recordText.endsWith(' generation=' + variables.nextGeneration))
    - name: record
      expression: |-
        [variables.isRecordFresh ? variables.recordText : variables.storedText].map(text,
          text.matches('^maxSurge=(0|[1-9][0-9]{0,8})%? maxUnavailable=(0|[1-9][0-9]{0,8}|(100|[1-9]?[0-9])%) state=(zero|surging) generation=(0|[1-9][0-9]{0,8})$')
            ? text.split(' ').map(word, word.split('=')[1]) : [])[0]
    - name: isStillSurging
      expression: |-
        request.operation == 'UPDATE' && size(variables.record) > 0 && variables.record[2] == 'surging' && (
          variables.isRecordFresh ||
          dyn(oldObject).?status.?replicas.orValue(0) > dyn(oldObject).?status.?updatedReplicas.orValue(0) ||
          [dyn(oldObject).?status.?observedGeneration.orValue(0)].all(observed,
            observed < 1 || observed < dyn(oldObject).metadata.?generation.orValue(0)))
    - name: current
      expression: |-
        dyn(object).spec.strategy.type == 'RollingUpdate'
          ? [string(dyn(object).spec.strategy.rollingUpdate.maxSurge),
             string(dyn(object).spec.strategy.rollingUpdate.maxUnavailable)]
          : ['25%', '25%']
    - name: written
      expression: |-
        variables.record[2] == 'zero' ? ['0', variables.record[1].matches('^0+%?$') ? '1' : string(variables.record[1])] :
        variables.record[2] == 'surging' && variables.record[0].matches('^0+%?$') ? ['1', '0'] :
        [string(variables.record[0]), string(variables.record[1])]
    - name: newlyApplied
      expression: |-
        ['f:maxSurge', 'f:maxUnavailable'].map(field,
          request.operation == 'UPDATE' && size(variables.record) > 0 &&
          [dyn(object), dyn(oldObject)].map(o, o.metadata.?managedFields.orValue([]).exists(entry,
            entry.?operation.orValue('') == 'Apply' &&
            entry.?fieldsV1[?'f:spec'][?'f:strategy'][?'f:rollingUpdate'][?field].hasValue() &&
            !entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:devicegate.io/original-strategy'].hasValue()
          )) == [true, false])
    - name: lastApplied
      expression: |-
        [string(dyn(object).metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue(''))].map(manifest,
          manifest.contains('"devicegate.io/original-strategy":') ? '' : manifest.find('"rollingUpdate":\\{[^}]*\\}'))[0]
    - name: isSentWhole
      expression: |-
        dyn(object).metadata.?generation.orValue(0) == 0 &&
        dyn(oldObject).metadata.?generation.orValue(0) > 0 &&
        !dyn(object).metadata.?annotations[?'devicegate.io/original-strategy'].hasValue()
    - name: owners
      expression: |-
        [['maxSurge', 'maxUnavailable'].transformList(k, name,
          size(variables.record) > 0 && variables.current[k] == variables.written[k] && (
            variables.isRecordFresh || !(
              variables.isSentWhole || variables.newlyApplied[k] ||
              variables.lastApplied.matches('"' + name + '":"?' + variables.current[k] + '"?[,}]')))
            ? string(variables.record[k]) : string(variables.current[k]))
        ].map(values, values.all(value, value.matches('^0+%?$')) ? ['25%', values[1]] : values)[0]
    - name: takesAccelerator
      expression: |-
        variables.devices[0].exists(device, 'accelerator' in device.kinds && device.by != 'claim')
    - name: hasUnknownTemplate
      expression: |-
        variables.devices.map(devices,
          devices.exists(device, device.by == 'template' && size(device.kinds) == 0))
    - name: paths
      expression: |-
        variables.devices.transformList(i, devices,
          [devices.filter(device, 'accelerator' in device.kinds).map(device, device.by == 'extended')].map(isExtended,
            true in isExtended ? (false in isExtended ? '' : 'extended') :
            false in isExtended || variables.hasUnknownTemplate[i] ? 'claim' : '')[0])
    - name: isMove
      expression: |-
        variables.paths in [['extended', 'claim'], ['claim', 'extended']]
    - name: podsThatMayStop
      expression: |-
        [variables.owners[1]].map(value,
          !value.matches('^[0-9]{1,9}%?$') ? 0 :
          value.endsWith('%') ? int(value.replace('%', '')) * dyn(object).spec.?replicas.orValue(1) / 100 :
          int(value))[0]
    - name: hasLargeGang
      expression: |-
        [dyn(object), dyn(object).spec.template].exists(o,
          [string(o.?metadata.?annotations[?'scheduling.volcano.sh/group-min-member'].orValue(''))].exists(text,
            text.matches('^[0-9]{1,9}$') && int(text) > 1 && int(text) > variables.podsThatMayStop))
    - name: isKeptAsExplicit
      expression: "false"
    - name: onlyWarns
      expression: |-
        dyn(object).metadata.?annotations[?'batchrelease.rollouts.kruise.io/control-info'].hasValue() ||
        dyn(object).metadata.?annotations[?'rollouts.kruise.io/in-progressing'].hasValue() ||
        size(dyn(object).metadata.?ownerReferences.orValue([])) > 0 && variables.owners != ['25%', '25%'] ||
        !variables.owners[0].matches('^0+%?$') && (variables.isKeptAsExplicit || variables.hasLargeGang)
    - name: state
      expression: |-
        !(dyn(object).spec.strategy.type == 'RollingUpdate') || string(dyn(object).metadata.?annotations[?'devicegate.io/allow-surge'].orValue('')) == 'true' ||
        variables.isExcepted || variables.onlyWarns ? '' :
        variables.owners[0].matches('^0+%?$')
          ? (variables.takesAccelerator && variables.isStillSurging &&
             !(dyn(object).spec.template != dyn(oldObject).spec.template) ? 'surging' : '') :
        (variables.isMove || variables.isStillSurging) &&
        (variables.takesAccelerator || variables.hasUnknownTemplate[0] && size(variables.record) > 0) ? 'surging' :
        variables.takesAccelerator ? 'zero' : ''
    - name: findings
      expression: |-
        variables.pods.transformList(i, pod,
          i > 0 || !(dyn(object).spec.strategy.type == 'RollingUpdate') || !variables.takesAccelerator || variables.state == 'surging' ? [] :
          variables.current.all(value, value.matches('^0+%?$'))
            ? (dyn(object).metadata.?annotations[?'batchrelease.rollouts.kruise.io/control-info'].hasValue() ||
            dyn(object).metadata.?annotations[?'rollouts.kruise.io/in-progressing'].hasValue() ? [] :
               ['spec.strategy.rollingUpdate.maxSurge: maxSurge and maxUnavailable are both zero, which is invalid; raise one of them']) :
          variables.current[0].matches('^0+%?$') || string(dyn(object).metadata.?annotations[?'devicegate.io/allow-surge'].orValue('')) == 'true' ||
          !variables.onlyWarns && (variables.enforcing || variables.state != 'zero') ? [] :
          ['spec.strategy.rollingUpdate.maxSurge: ' +
            (variables.podsThatMayStop > 0
              ? 'the extra pods of a rollout wait for a spare accelerator, which slows it down; '
              : 'a rollout waits for a spare accelerator and can stick; ') +
            (variables.onlyWarns && !variables.isKeptAsExplicit
              ? 'an operator, a release tool or a gang depends on the surge, so keep accelerators spare'
              : 'use maxSurge: 0, or annotate the Deployment devicegate.io/allow-surge: "true"')])
  validations:
    - expression: |-
        size(variables.findings[0]) == 0
      message: |-
        gpu-max-surge: A Deployment surges while each of its pods takes an accelerator. When enforced, maxSurge is set to 0. See `devicegate explain gpu-max-surge`.
      messageExpression: |-
        'gpu-max-surge: ' + string(variables.findings[0][0]) + '. To read more, run `devicegate explain gpu-max-surge`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-gpu-max-surge-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-gpu-max-surge.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [audit, disabled]
    objectSelector: {}
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-gpu-max-surge-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-gpu-max-surge.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-selinux-change-policy.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        [
          (request.kind.kind == 'Pod' ? dyn(object) :
          request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template :
          dyn(object).spec.template).spec
        ].all(pod,
          request.kind.kind != 'Pod' &&
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) ||
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue()))) &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
        !(request.kind.kind in ['Pod', 'ReplicaSet', 'Job'] && (
          request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
          request.userInfo.?username.orValue('').startsWith('system:node:')))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
        - key: devicegate.io/selinux-change-policy
          operator: In
          values: [Recursive, MountOption]
    objectSelector: {}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        scope: Namespaced
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs, jobs]
        scope: Namespaced
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [replicationcontrollers]
        scope: Namespaced
  variables:
    - name: namespaceLabels
      expression: |-
        dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})
    - name: enforcing
      expression: |-
        !(variables.namespaceLabels[?'devicegate.io/mode'].orValue('') in ['warn', 'audit', 'disabled'])
    - name: objects
      expression: |-
        // Each list below has an entry for the new object and, on an UPDATE, one for the old.
        request.operation == 'UPDATE' ? [dyn(object), dyn(oldObject)] : [dyn(object)]
    - name: pods
      expression: |-
        variables.objects.map(o, (
          request.kind.kind == 'Pod' ? o :
          request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template :
          o.spec.template
        ).spec)
    - name: podPath
      expression: |-
        request.kind.kind == 'Pod' ? 'spec' :
        request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template.spec' :
        'spec.template.spec'
    - name: claimedVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          pod.?volumes.orValue([]).filter(v, has(v.persistentVolumeClaim)).map(v, string(v.name)) +
          (request.kind.kind == 'StatefulSet' ? variables.objects[i].spec.?volumeClaimTemplates.orValue([]) : [])
            .map(claim, string(claim.?metadata.?name.orValue(''))))
    - name: persistentVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          variables.claimedVolumes[i] +
          pod.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, string(v.name)))
    - name: containersWithOptions
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).filter(c,
            (c.?securityContext.?seLinuxOptions.hasValue() || pod.?securityContext.?seLinuxOptions.hasValue()) &&
            pod.?os.?name.orValue('') != 'windows'
          ).map(c,
            [c.?securityContext.?seLinuxOptions.orValue(pod.?securityContext.?seLinuxOptions.orValue({}))].map(options, {
              'label': dyn(!has(options.user) && !has(options.level) ? '' :
                string(options.?user.orValue('system_u')) + ' ' + string(options.?level.orValue(''))),
              'isExplicit': dyn(has(options.user) || has(options.level)),
              'isRandom': dyn(size(options) > 0 && !has(options.level)),
              'volumes': dyn(c.?volumeMounts.orValue([]).map(mount, mount.name))
            })[0]))
    - name: changePolicy
      expression: |-
        variables.pods.transformList(i, pod,
          string(pod.?securityContext.?seLinuxChangePolicy.orValue(
            request.kind.kind != 'Pod' && variables.namespaceLabels[?'storage.openshift.io/selinux-change-policy'].orValue('') in ['Recursive', 'MountOption']
              ? variables.namespaceLabels['storage.openshift.io/selinux-change-policy'] : '')))
    - name: required
      expression: |-
        variables.namespaceLabels[?'devicegate.io/selinux-change-policy'].orValue('') in ['Recursive', 'MountOption']
          ? string(variables.namespaceLabels['devicegate.io/selinux-change-policy']) : ''
    - name: findings
      expression: |-
        variables.pods.transformList(i, pod,
          variables.required != '' &&
          (variables.changePolicy[i] == '' ? 'MountOption' : variables.changePolicy[i]) != variables.required &&
          (variables.containersWithOptions[i].exists(c,
            (c.isExplicit) && c.volumes.exists(volume, volume in variables.persistentVolumes[i])) ||
          request.kind.kind != 'Pod' && pod.?os.?name.orValue('') != 'windows' &&
          dyn(namespaceObject).metadata.?annotations[?'openshift.io/sa.scc.mcs'].orValue('') != '' &&
          variables.containersWithOptions[i].all(c, c.isExplicit && !c.isRandom) &&
          !(pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c, c.?securityContext.?privileged.orValue(false)) &&
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
            c.?volumeMounts.orValue([]).exists(mount, mount.name in variables.persistentVolumes[i])))
            ? [variables.podPath + '.securityContext.seLinuxChangePolicy: a pod with an SELinux label and a ' +
               'persistent volume needs ' + variables.required + ' here; ' +
               (variables.required == 'Recursive' ? 'set it on' : 'remove the field from') +
               ' every pod that shares the volume']
            : [])
  validations:
    - expression: |-
        size(variables.findings[0]) == 0 ||
        variables.enforcing && (
          size(variables.findings) > 1 && size(variables.findings[0]) <= size(variables.findings[1]))
      message: |-
        selinux-change-policy: `seLinuxChangePolicy` is invalid, misplaced, or not the one that is required. See `devicegate explain selinux-change-policy`.
      messageExpression: |-
        'selinux-change-policy: ' + string(variables.findings[0][0]) + '. To read more, run `devicegate explain selinux-change-policy`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-selinux-change-policy-deny.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-selinux-change-policy.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [warn, audit, disabled]
    objectSelector: {}
  validationActions: [Deny, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-selinux-change-policy-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-selinux-change-policy.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [warn]
    objectSelector: {}
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-selinux-change-policy-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-selinux-change-policy.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-selinux-change-policy-warnings.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        [
          (request.kind.kind == 'Pod' ? dyn(object) :
          request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template :
          dyn(object).spec.template).spec
        ].all(pod,
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue()))) &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
        !(request.kind.kind in ['Pod', 'ReplicaSet', 'Job'] && (
          request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
          request.userInfo.?username.orValue('').startsWith('system:node:')))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
        - key: devicegate.io/selinux-change-policy
          operator: In
          values: [Recursive, MountOption]
    objectSelector: {}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        scope: Namespaced
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs, jobs]
        scope: Namespaced
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [replicationcontrollers]
        scope: Namespaced
  variables:
    - name: namespaceLabels
      expression: |-
        dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})
    - name: objects
      expression: "[dyn(object)]"
    - name: pods
      expression: |-
        variables.objects.map(o, (
          request.kind.kind == 'Pod' ? o :
          request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template :
          o.spec.template
        ).spec)
    - name: podPath
      expression: |-
        request.kind.kind == 'Pod' ? 'spec' :
        request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template.spec' :
        'spec.template.spec'
    - name: claimedVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          pod.?volumes.orValue([]).filter(v, has(v.persistentVolumeClaim)).map(v, string(v.name)) +
          (request.kind.kind == 'StatefulSet' ? variables.objects[i].spec.?volumeClaimTemplates.orValue([]) : [])
            .map(claim, string(claim.?metadata.?name.orValue(''))))
    - name: persistentVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          variables.claimedVolumes[i] +
          pod.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, string(v.name)))
    - name: containersWithOptions
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).filter(c,
            (c.?securityContext.?seLinuxOptions.hasValue() || pod.?securityContext.?seLinuxOptions.hasValue()) &&
            pod.?os.?name.orValue('') != 'windows'
          ).map(c,
            [c.?securityContext.?seLinuxOptions.orValue(pod.?securityContext.?seLinuxOptions.orValue({}))].map(options, {
              'label': dyn(!has(options.user) && !has(options.level) ? '' :
                string(options.?user.orValue('system_u')) + ' ' + string(options.?level.orValue(''))),
              'isExplicit': dyn(has(options.user) || has(options.level)),
              'isRandom': dyn(size(options) > 0 && !has(options.level)),
              'volumes': dyn(c.?volumeMounts.orValue([]).map(mount, mount.name))
            })[0]))
    - name: changePolicy
      expression: |-
        variables.pods.transformList(i, pod,
          string(pod.?securityContext.?seLinuxChangePolicy.orValue(
            request.kind.kind != 'Pod' && variables.namespaceLabels[?'storage.openshift.io/selinux-change-policy'].orValue('') in ['Recursive', 'MountOption']
              ? variables.namespaceLabels['storage.openshift.io/selinux-change-policy'] : '')))
    - name: required
      expression: |-
        variables.namespaceLabels[?'devicegate.io/selinux-change-policy'].orValue('') in ['Recursive', 'MountOption']
          ? string(variables.namespaceLabels['devicegate.io/selinux-change-policy']) : ''
    - name: findings
      expression: |-
        variables.pods.transformList(i, pod,
          variables.required != '' &&
          (variables.changePolicy[i] == '' ? 'MountOption' : variables.changePolicy[i]) != variables.required &&
          variables.containersWithOptions[i].exists(c,
            (c.isExplicit || c.isRandom) && c.volumes.exists(volume, volume in variables.persistentVolumes[i])) &&
          !variables.containersWithOptions[i].exists(c,
            (c.isExplicit) && c.volumes.exists(volume, volume in variables.persistentVolumes[i]))
            ? [variables.podPath + '.securityContext.seLinuxChangePolicy: a pod with an SELinux label and a ' +
               'persistent volume needs ' + variables.required + ' here; ' +
               (variables.required == 'Recursive' ? 'set it on' : 'remove the field from') +
               ' every pod that shares the volume']
            : [])
  validations:
    - expression: |-
        size(variables.findings[0]) == 0
      message: |-
        selinux-change-policy: `seLinuxChangePolicy` is invalid, misplaced, or not the one that is required. See `devicegate explain selinux-change-policy`.
      messageExpression: |-
        'selinux-change-policy: ' + string(variables.findings[0][0]) + '. To read more, run `devicegate explain selinux-change-policy`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-selinux-change-policy-warnings-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-selinux-change-policy-warnings.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [audit, disabled]
    objectSelector: {}
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-selinux-change-policy-warnings-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-selinux-change-policy-warnings.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: devicegate-workload-rules-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-judged
      expression: |-
        [
          (request.kind.kind == 'Pod' ? dyn(object) :
          request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template :
          dyn(object).spec.template).spec
        ].all(pod,
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue())) ||
          has(pod.resourceClaims)) &&
        !(request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)) &&
        !(request.kind.kind in ['Pod', 'ReplicaSet', 'Job'] && (
          request.userInfo.?username.orValue('') in ['system:kube-controller-manager', 'system:kube-scheduler'] ||
          request.userInfo.?username.orValue('').startsWith('system:serviceaccount:kube-system:') ||
          request.userInfo.?username.orValue('').startsWith('system:node:')))
  matchConstraints:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
    objectSelector: {}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        scope: Namespaced
      - apiGroups: [batch]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [cronjobs, jobs]
        scope: Namespaced
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [replicationcontrollers]
        scope: Namespaced
  variables:
    - name: namespaceLabels
      expression: |-
        dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})
    - name: objects
      expression: "[dyn(object)]"
    - name: pods
      expression: |-
        variables.objects.map(o, (
          request.kind.kind == 'Pod' ? o :
          request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template :
          o.spec.template
        ).spec)
    - name: podPath
      expression: |-
        request.kind.kind == 'Pod' ? 'spec' :
        request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template.spec' :
        'spec.template.spec'
    - name: claimedVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          pod.?volumes.orValue([]).filter(v, has(v.persistentVolumeClaim)).map(v, string(v.name)) +
          (request.kind.kind == 'StatefulSet' ? variables.objects[i].spec.?volumeClaimTemplates.orValue([]) : [])
            .map(claim, string(claim.?metadata.?name.orValue(''))))
    - name: persistentVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          variables.claimedVolumes[i] +
          pod.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, string(v.name)))
    - name: containersWithOptions
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).filter(c,
            (c.?securityContext.?seLinuxOptions.hasValue() || pod.?securityContext.?seLinuxOptions.hasValue()) &&
            pod.?os.?name.orValue('') != 'windows'
          ).map(c,
            [c.?securityContext.?seLinuxOptions.orValue(pod.?securityContext.?seLinuxOptions.orValue({}))].map(options, {
              'label': dyn(!has(options.user) && !has(options.level) ? '' :
                string(options.?user.orValue('system_u')) + ' ' + string(options.?level.orValue(''))),
              'isExplicit': dyn(has(options.user) || has(options.level)),
              'isRandom': dyn(size(options) > 0 && !has(options.level)),
              'volumes': dyn(c.?volumeMounts.orValue([]).map(mount, mount.name))
            })[0]))
    - name: labelledContainers
      expression: |-
        variables.pods.transformList(i, pod,
          variables.containersWithOptions[i].filter(c, c.isExplicit))
    - name: changePolicy
      expression: |-
        variables.pods.transformList(i, pod,
          string(pod.?securityContext.?seLinuxChangePolicy.orValue(
            request.kind.kind != 'Pod' && variables.namespaceLabels[?'storage.openshift.io/selinux-change-policy'].orValue('') in ['Recursive', 'MountOption']
              ? variables.namespaceLabels['storage.openshift.io/selinux-change-policy'] : '')))
    - name: otherClashingVolumes
      expression: |-
        variables.pods.transformList(i, pod,
          variables.persistentVolumes[i].transformList(position, volume,
            [
              variables.labelledContainers[i].filter(c, volume in c.volumes).map(c, string(c.label))
            ].map(labels,
              size(labels.transformList(position, label, labels.indexOf(label) == position, label)))[0] < 2 &&
            ([
              variables.containersWithOptions[i].filter(c, !c.isRandom).filter(c, volume in c.volumes).map(c, string(c.label))
            ].map(labels,
              size(labels.transformList(position, label, labels.indexOf(label) == position, label)))[0] +
             variables.containersWithOptions[i].map(c, c.isRandom ? size(c.volumes.filter(v, v == volume)) : 0).sum()) > 1 &&
            variables.persistentVolumes[i].indexOf(volume) == position,
            volume))
    - name: selinux_label_clash_warnings_findings
      expression: |-
        variables.pods.transformList(i, pod,
          variables.otherClashingVolumes[i].map(volume,
            variables.podPath + '.volumes: containers mount volume "' + string(volume) + '" with different SELinux labels; ' +
            'give both the same seLinuxOptions user and level, or separate volumes; Recursive does not help' +
            (variables.containersWithOptions[i].exists(c, c.isRandom && volume in c.volumes) ?
              '. Add a level to seLinuxOptions, or remove them: without one, the kubelet draws a random level for each mount' : '')))
    - name: required
      expression: |-
        variables.namespaceLabels[?'devicegate.io/selinux-change-policy'].orValue('') in ['Recursive', 'MountOption']
          ? string(variables.namespaceLabels['devicegate.io/selinux-change-policy']) : ''
    - name: selinux_policy_unset_findings
      expression: |-
        variables.pods.transformList(i, pod,
          variables.claimedVolumes[i].filter(volume,
            variables.required == '' && variables.changePolicy[i] == '' &&
            variables.labelledContainers[i].exists(c, volume in c.volumes)
          ).transformList(position, volume, position == 0,
            variables.podPath + '.securityContext.seLinuxChangePolicy: unset, so 1.37 may mount volume "' +
            string(volume) + '" with the SELinux label of this pod; ' +
            'give all pods that share it one label, or set seLinuxChangePolicy: Recursive on all of them'))
    - name: claim_unused_findings
      expression: |-
        variables.pods.transformList(i, pod,
          (pod.?schedulingGroup.?podGroupName.hasValue() ? [] : pod.?resourceClaims.orValue([])).filter(claim,
            !(pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
              c.?resources.?claims.orValue([]).exists(listed, listed.name == claim.name))).filter(claim,
            [string(claim.name) + ' ' + string(claim.?resourceClaimName.orValue(claim.?resourceClaimTemplateName.orValue('')))].all(words,
              ((words.lowerAscii().matches(
                '(^|[^a-z0-9])[0-9]*(nic|rdma|erdma|mrdma|roce|efa|netdev|sriov|dranet|infiniband|mellanox|mlnx|mlxnic|intelnic)s?[0-9]*($|[^a-z0-9])')
                ? ['network'] : []) +
              (words.lowerAscii().matches(
                '(^|[^a-z0-9])[0-9]*(imex|compute-domain|computedomain|channel)s?[0-9]*($|[^a-z0-9])')
                ? ['interconnect'] : []) +
              (words.lowerAscii().matches(
                '(^|[^a-z0-9])[0-9]*(gpu|vgpu|cgpu|qgpu|vcuda|mig|tpu|npu|neuron|gaudi|ascend|qaic|spyre|accelerator)s?[0-9]*($|[^a-z0-9])')
                ? ['accelerator'] : [])).filter(kind, kind != 'ignored') == ['accelerator'] &&
              !words.lowerAscii().matches(
                '(^|[^a-z0-9])[0-9]*(admin|domain|fabric|ib|interface|net|network|networking|nvlink)s?[0-9]*($|[^a-z0-9])'))
          ).map(claim,
            variables.podPath + '.resourceClaims: claim "' + string(claim.name) +
            '" takes an accelerator, but no container lists it; add `claims: [{name: "' + string(claim.name) +
            '"}]` to the resources of a container, or remove the claim'))
  validations:
    - expression: |-
        ![
          variables.pods[0]
        ].all(pod,
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue()))) ||
        size(variables.selinux_label_clash_warnings_findings[0]) == 0
      message: |-
        selinux-label-clash: Two containers of one pod mount one persistent volume with different SELinux labels. See `devicegate explain selinux-label-clash`.
      messageExpression: |-
        'selinux-label-clash: ' + string(variables.selinux_label_clash_warnings_findings[0][0]) + '. To read more, run `devicegate explain selinux-label-clash`'
      reason: Forbidden
    - expression: |-
        ![
          variables.pods[0]
        ].all(pod,
          (has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
           has(object.spec.volumeClaimTemplates)) &&
          (pod.?securityContext.?seLinuxOptions.hasValue() ||
           (pod.?containers.orValue([]) + pod.?initContainers.orValue([])).exists(c,
             c.?securityContext.?seLinuxOptions.hasValue()))) ||
        size(variables.selinux_policy_unset_findings[0]) == 0
      message: |-
        selinux-policy-unset: A pod with an SELinux user or level mounts a PersistentVolumeClaim and sets no `seLinuxChangePolicy`. See `devicegate explain selinux-policy-unset`.
      messageExpression: |-
        'selinux-policy-unset: ' + string(variables.selinux_policy_unset_findings[0][0]) + '. To read more, run `devicegate explain selinux-policy-unset`'
      reason: Forbidden
    - expression: |-
        ![
          variables.pods[0]
        ].all(pod,
          has(pod.resourceClaims)) ||
        size(variables.claim_unused_findings[0]) == 0
      message: |-
        claim-unused: A pod has a claim for an accelerator that none of its containers lists. See `devicegate explain claim-unused`.
      messageExpression: |-
        'claim-unused: ' + string(variables.claim_unused_findings[0][0]) + '. To read more, run `devicegate explain claim-unused`'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-workload-rules-warn-warn.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-workload-rules-warn.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: NotIn
          values: [audit, disabled]
    objectSelector: {}
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: devicegate-workload-rules-warn-audit.static.k8s.io
  labels:
    app.kubernetes.io/name: devicegate
spec:
  policyName: devicegate-workload-rules-warn.static.k8s.io
  matchResources:
    matchPolicy: Exact
    namespaceSelector:
      matchExpressions:
        - key: devicegate.io/mode
          operator: In
          values: [audit]
    objectSelector: {}
  validationActions: [Audit]
