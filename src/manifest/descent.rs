//! Goes down from a folder by every path, through links too, but not round in circles.
//!
//! A folder that two paths lead to is entered by both, because each path has other files around it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::contents::{Contents, FileId, Subfolder};
use super::exclusions::Exclusions;
use super::listing::{Lister, Listing, shown_name};
use super::tracked::TrackedFiles;
use crate::failure::Failure;

/// Where linked folders hold further links, the number of paths can double with each level. This bounds
/// how many of them may lead through one link.
const MAX_PATHS_THROUGH_LINK: usize = 10_000;

/// Everything at any depth below a folder.
pub fn descend(root: &Path, tracked: &mut TrackedFiles, exclusions: &mut Exclusions) -> Listing {
    let mut descent = Descent {
        lister: Lister::new(root, tracked, exclusions),
        ancestors: Vec::new(),
        paths_through_link: HashMap::new(),
        is_over_limit: false,
        folders_with_links: HashMap::new(),
    };
    descent.enter(root);
    descent.lister.listing
}

struct Descent<'a> {
    lister: Lister<'a>,
    /// The folders on the way from the root to the current one.
    ancestors: Vec<Ancestor>,
    paths_through_link: HashMap<Link, usize>,
    /// Once the limit is passed, no more links are followed.
    is_over_limit: bool,
    /// Where a hundred folders link to each other, each is entered a hundred times. Looking at all of its
    /// links again each time would take longer than judging the manifests.
    folders_with_links: HashMap<FileId, Rc<Contents>>,
}

struct Ancestor {
    id: FileId,
    /// The folders that it has links to.
    link_targets: HashSet<FileId>,
}

#[derive(PartialEq, Eq, Hash)]
struct Link {
    from: FileId,
    /// The last part of the link's path.
    name: Box<Path>,
}

impl Descent<'_> {
    fn enter(&mut self, path: &Path) {
        if let Err(error) = self.try_to_enter(path) {
            self.lister.add_unreadable(path, &error);
        }
    }

    /// The system limits the length of a path and the links in it, which bounds this recursion.
    fn try_to_enter(&mut self, path: &Path) -> io::Result<()> {
        let id = FileId::of(&path.metadata()?);
        let contents = self.contents_of(path, id)?;
        self.lister.add_files(path, &contents);

        let circle_start = self.start_of_circle(path, &contents);
        let (detours, mut onward): (Vec<&Subfolder>, Vec<&Subfolder>) = contents
            .folders
            .iter()
            .partition(|folder| folder.id == id || self.is_detour(folder, circle_start));
        onward.retain(|folder| self.lister.is_to_be_read(&path.join(&folder.name), true));
        if onward.is_empty() {
            return Ok(());
        }

        let links = onward
            .iter()
            .chain(&detours)
            .filter(|folder| folder.is_link);
        let link_targets = links.map(|link| link.id).collect();
        self.ancestors.push(Ancestor { id, link_targets });
        for folder in onward {
            let below = path.join(&folder.name);
            if !folder.is_link || self.may_follow(id, &below) {
                self.enter(&below);
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    fn contents_of(&mut self, path: &Path, id: FileId) -> io::Result<Rc<Contents>> {
        if let Some(contents) = self.folders_with_links.get(&id) {
            return Ok(contents.clone());
        }
        let contents = Rc::new(Contents::read(path)?);
        // What cannot be looked at on this path may be readable on a shorter one.
        if contents.unreadable.is_empty() && contents.folders.iter().any(|folder| folder.is_link) {
            self.folders_with_links.insert(id, contents.clone());
        }
        Ok(contents)
    }

    /// The index of the highest ancestor that the folder at `path` has a link back to.
    fn start_of_circle(&mut self, path: &Path, contents: &Contents) -> Option<usize> {
        self.ancestors.iter().position(|ancestor| {
            contents.folders.iter().any(|folder| {
                folder.is_link
                    && folder.id == ancestor.id
                    && self.lister.is_to_be_read(&path.join(&folder.name), true)
            })
        })
    }

    /// Whether a path comes back to a folder that it has been in, or takes the long way among folders that
    /// link to each other. If `a` and `b` link to each other and to `c`, then `a/b/c` is the long way to
    /// `a/c`. That is judged with all that is below `a`, which includes `a/b`.
    fn is_detour(&self, folder: &Subfolder, circle_start: Option<usize>) -> bool {
        if self.ancestors.iter().any(|above| above.id == folder.id) {
            return true;
        }
        let Some(circle_start) = circle_start else {
            return false;
        };
        let mut circle = self.ancestors.iter().skip(circle_start);
        folder.is_link && circle.any(|above| above.link_targets.contains(&folder.id))
    }

    /// Counts one more path through a link, and adds a failure if that is one too many.
    fn may_follow(&mut self, from: FileId, path: &Path) -> bool {
        if self.is_over_limit {
            return false;
        }
        let name = Path::new(path.file_name().unwrap_or_default()).into();
        let paths = self
            .paths_through_link
            .entry(Link { from, name })
            .or_default();
        *paths += 1;
        if *paths > MAX_PATHS_THROUGH_LINK {
            self.is_over_limit = true;
            let message = format!(
                "more than the limit of {MAX_PATHS_THROUGH_LINK} paths lead through this link, so no \
                 further links are followed; check fewer folders at a time"
            );
            let failure = Failure::of_file(shown_name(path), message);
            self.lister.listing.failures.push(failure);
        }
        !self.is_over_limit
    }
}
