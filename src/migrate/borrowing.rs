//! Divides one extended resource of a pod into claims, as the scheduler does when DRA serves it.
//!
//! Each container that runs as long as the pod gets devices of its own. An init container has ended
//! before the later containers start, so it borrows theirs. Only what it still lacks is claimed anew,
//! and all the init containers that lack some share that claim.

/// A container that asks for the resource. They are given in the order in which they start.
pub struct ContainerRequest {
    pub count: usize,
    /// Whether it is an init container that is no sidecar.
    pub ends_early: bool,
}

/// The devices of one claim. The indexes are those of the requests.
#[derive(Debug, PartialEq)]
pub struct Portion {
    pub count: usize,
    /// The container that the claim is made for.
    pub owner: usize,
    /// The other containers that list it.
    pub borrowers: Vec<usize>,
}

pub fn portions(requests: &[ContainerRequest]) -> Vec<Portion> {
    let portion = |owner, count| Portion {
        count,
        owner,
        borrowers: Vec::new(),
    };
    let lasting = requests.iter().enumerate().filter(|(_, it)| !it.ends_early);
    let mut portions: Vec<Portion> = lasting
        .map(|(index, it)| portion(index, it.count))
        .collect();
    let mut extra: Option<Portion> = None;
    for (index, request) in requests.iter().enumerate().filter(|(_, it)| it.ends_early) {
        let mut lacking = request.count;
        for later in portions.iter_mut().filter(|it| it.owner > index) {
            if lacking > 0 {
                later.borrowers.push(index);
                lacking = lacking.saturating_sub(later.count);
            }
        }
        match &mut extra {
            _ if lacking == 0 => {}
            None => extra = Some(portion(index, lacking)),
            Some(extra) => {
                extra.count = extra.count.max(lacking);
                extra.borrowers.push(index);
            }
        }
    }
    portions.extend(extra);
    portions
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every pod of up to four containers with up to three devices each.
    fn all_pods() -> Vec<Vec<ContainerRequest>> {
        let mut pods = Vec::new();
        for size in 1..=4 {
            for code in 0..6_usize.pow(size) {
                let request = |place| {
                    let digit = code / 6_usize.pow(place) % 6;
                    ContainerRequest {
                        count: digit / 2 + 1,
                        ends_early: digit % 2 == 0,
                    }
                };
                pods.push((0..size).map(request).collect());
            }
        }
        pods
    }

    #[test]
    fn a_pod_takes_what_it_took_from_a_plugin_and_no_running_containers_share() {
        for requests in all_pods() {
            let portions = portions(&requests);
            let (mut running, mut peak) = (0, 0);
            for (index, request) in requests.iter().enumerate() {
                peak = peak.max(running + request.count);
                let listed = Vec::from_iter(
                    portions
                        .iter()
                        .filter(|it| it.owner == index || it.borrowers.contains(&index)),
                );
                let got: usize = listed.iter().map(|it| it.count).sum();
                if request.ends_early {
                    assert!(got >= request.count, "{portions:?}");
                    let is_free =
                        |it: &&Portion| it.owner >= index || requests[it.owner].ends_early;
                    assert!(listed.iter().all(is_free), "{portions:?}");
                } else {
                    assert_eq!(got, request.count, "{portions:?}");
                    running += request.count;
                }
            }
            let total: usize = portions.iter().map(|it| it.count).sum();
            assert_eq!(total, peak, "{portions:?}");
        }
    }
}
