#pragma once

// What the picks stand for: their members, the graphs among them, and pooled expression.

#include "skim/methods/members.hpp"
#include "skim/summary/graph.hpp"
#include "skim/summary/pooling.hpp"
