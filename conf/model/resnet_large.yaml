defaults: [resnet, _self_]

channels: 128
blocks: 10
width: 256
