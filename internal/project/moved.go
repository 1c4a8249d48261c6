package project

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

const placeFile = "place.json"

// A Place records where a project was, so that it is recognised after a move.
// It only advises: reconnecting a ledger is a person's act.
type Place struct {
	ID          string `json:"-"`
	Base        string `json:"base"`
	Sub         string `json:"sub"`
	Inode       uint64 `json:"inode"`
	Birth       int64  `json:"birth"`
	FirstCommit string `json:"first_commit,omitempty"`

	// Certain means the very same folder under a new name. Otherwise it has the
	// same git history, and may be a move between disks or just another clone.
	Certain bool `json:"-"`
}

// Path is where the project's root was.
func (pl Place) Path() string { return filepath.Join(pl.Base, pl.Sub) }

func (p *Project) currentPlace() Place {
	base, sub := p.place()
	place := Place{ID: p.ID, Base: base, Sub: sub}
	stamp, _ := disk.StampOf(place.Path()) // fails if only another worktree has this folder
	place.Inode, place.Birth = stamp.Inode, disk.Birth(place.Path())
	if p.Repo != nil {
		out, _ := p.Repo.Git(p.Root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") // fails before the first commit
		place.FirstCommit = strings.TrimSpace(string(out))
	}
	return place
}

// Known reports whether the project's place is on record.
func (p *Project) Known() bool { return disk.Exists(p.State(placeFile)) }

// RecordPlace notes where the project is now.
func (p *Project) RecordPlace() error {
	data, err := json.Marshal(p.currentPlace())
	if err != nil {
		return err
	}
	return disk.WriteCache(p.State(placeFile), data)
}

// Places lists the home's other projects.
func (p *Project) Places() []Place {
	dirs, _ := os.ReadDir(filepath.Join(p.Home, "projects"))
	var places []Place
	for _, dir := range dirs {
		data, _ := os.ReadFile(filepath.Join(p.Home, "projects", dir.Name(), placeFile))
		place := Place{ID: dir.Name()}
		if json.Unmarshal(data, &place) == nil && place.ID != p.ID {
			places = append(places, place)
		}
	}
	return places
}

// Siblings returns the home's other projects in this repository. Only their State can be used.
func (p *Project) Siblings() (siblings []*Project) {
	base, _ := p.place()
	for _, place := range p.Places() {
		if place.Base == base {
			siblings = append(siblings, &Project{Home: p.Home, ID: place.ID})
		}
	}
	return siblings
}

// MovedFrom returns the place that this project seems to have left, or nil.
func (p *Project) MovedFrom() *Place {
	places := p.Places()
	if len(places) == 0 {
		return nil
	}
	here := p.currentPlace()
	var likely *Place
	for _, place := range places {
		switch {
		case here.Birth != 0 && place.Inode == here.Inode && place.Birth == here.Birth:
			place.Certain = true
			return &place
		case place.Sub == here.Sub && here.FirstCommit != "" && place.FirstCommit == here.FirstCommit && !disk.Exists(place.Base):
			likely = &place
		}
	}
	return likely
}
