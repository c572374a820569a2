//! Reads a skill's files, and hashes them.

use sha2::{Digest, Sha256};

use crate::{Disk, Finding, RuleId};

const MAX_FILES: usize = 2000;
const MAX_BYTES: usize = 32 << 20;
pub struct Skill {
    /// Paths within the skill, in order, and their content. Links are followed.
    pub files: Vec<(String, Vec<u8>)>,
    pub(super) links: Vec<String>,
    pub hash: String,
}

impl Skill {
    /// Takes an absolute path: a folder, its `SKILL.md`, or a skill that is one file.
    pub fn load(path: &str, disk: &dyn Disk) -> Result<Self, String> {
        let (parent, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", path));
        let (root, mut pending) = match disk.is_folder(path) {
            true => (path, disk.list(path)),
            false if name.eq_ignore_ascii_case("skill.md") && disk.read(path, 0).is_some() => {
                (parent, disk.list(parent))
            }
            false => (parent, vec![name.into()]),
        };
        let mut files = Vec::new();
        let mut links = Vec::new();
        let mut room = MAX_BYTES;
        let mut entries = 0;
        while let Some(name) = pending.pop() {
            let file = format!("{root}/{name}");
            entries += 1;
            if entries > MAX_FILES {
                return Err(format!("{root} holds over {MAX_FILES} files"));
            }
            links.extend(disk.link(&file).map(|_| name.clone()));
            if disk.is_folder(&file) {
                // Its history changes with no change to what an agent loads.
                let inner = if name == ".git" { Vec::new() } else { disk.list(&file) };
                pending.extend(inner.into_iter().map(|inner| format!("{name}/{inner}")));
                continue;
            }
            let bytes = disk.read(&file, room + 1).ok_or_else(|| format!("cannot read {file}"))?;
            room =
                room.checked_sub(bytes.len()).ok_or_else(|| format!("{root} holds over 32 MiB"))?;
            files.push((name, bytes));
        }
        if files.is_empty() {
            return Err(format!("{root} holds no file"));
        }
        files.sort();
        // Each part follows its length, so that no two skills give the same bytes. Approvals store
        // the hash, so it must never change.
        let mut hash = Sha256::new();
        for part in files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Ok(Self { files, links, hash: format!("{:x}", hash.finalize()) })
    }

    /// The hash that an approval of this finding stands for.
    pub fn hash_in(finding: &Finding) -> Option<&str> {
        let (_, hash) = finding.subject.rsplit_once("content ")?;
        (finding.rule == RuleId::NewSkill && hash.len() == 64).then_some(hash)
    }
}
