# Written by `devicegate export`. Change the policy file and export again; do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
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
  reinvocationPolicy: IfNeeded
  variables:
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
    - name: wantedValues
      expression: |-
        variables.state == 'zero' ? ['0', variables.owners[1].matches('^0+%?$') ? '1' : string(variables.owners[1])] :
        variables.state == 'surging' && variables.owners[0].matches('^0+%?$') ? ['1', '0'] :
        [string(variables.owners[0]), string(variables.owners[1])]
    - name: wantedText
      expression: |-
        variables.state == '' ? '' :
        ['maxSurge=' + variables.owners[0] + ' maxUnavailable=' + variables.owners[1] +
         ' state=' + variables.state + ' generation='].map(start,
          [variables.storedText].filter(text, text.startsWith(start) && !(true in variables.newlyApplied)) +
          [start + variables.nextGeneration]
        ).map(texts, texts.filter(text, text.matches('^maxSurge=(0|[1-9][0-9]{0,8})%? maxUnavailable=(0|[1-9][0-9]{0,8}|(100|[1-9]?[0-9])%) state=(zero|surging) generation=(0|[1-9][0-9]{0,8})$')) + [''])[0][0]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          dyn(object).metadata.?annotations[?'batchrelease.rollouts.kruise.io/control-info'].hasValue() ||
          dyn(object).metadata.?annotations[?'rollouts.kruise.io/in-progressing'].hasValue() ||
          // Without a record, there is nothing to put back.
          (variables.isExcepted || !variables.takesAccelerator) &&
          !(request.operation == 'UPDATE' && (size(variables.record) > 0 || dyn(object).metadata.?annotations[?'devicegate.io/original-strategy'].hasValue())) ? [] :
          ['maxSurge', 'maxUnavailable'].transformList(k, name,
            dyn(object).spec.strategy.type == 'RollingUpdate' && variables.wantedValues[k] != variables.current[k],
            variables.wantedValues[k].endsWith('%')
              ? JSONPatch{op: 'add', path: '/spec/strategy/rollingUpdate/' + name, value: variables.wantedValues[k]}
              : JSONPatch{op: 'add', path: '/spec/strategy/rollingUpdate/' + name, value: int(variables.wantedValues[k])}
          ) + (
            !(request.operation == 'UPDATE') && variables.wantedValues == variables.current ? [] :
            variables.wantedText == ''
              ? (dyn(object).metadata.?annotations[?'devicegate.io/original-strategy'].hasValue() ? [JSONPatch{op: 'remove', path: '/metadata/annotations/devicegate.io~1original-strategy'}] : []) :
            variables.wantedText == variables.recordText ? [] :
            has(dyn(object).metadata.annotations)
              ? [JSONPatch{op: 'add', path: '/metadata/annotations/devicegate.io~1original-strategy', value: variables.wantedText}]
              : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {'devicegate.io/original-strategy': variables.wantedText}}])
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: devicegate-gpu-max-surge.static.k8s.io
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
          values: [warn, audit, disabled]
    objectSelector: {}
